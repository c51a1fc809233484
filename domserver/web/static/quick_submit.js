// The form beside the list of problems: it shows what the files' names suggest before they go.

import { takeFiles } from "./dropping.js";
import { deliver } from "./sending.js";

const form = document.querySelector("#quick-submit form");
const { files, problem, language, entry_point: entryPoint } = form.elements;

takeFiles(files, (guess) => {
  problem.value = guess.problem ?? "";
  language.value = "";
  language.options[0].text = guess.language_name
    ? `${guess.language_name}, by the name`
    : "By the file's name";
  entryPoint.placeholder = guess.entry_point ?? "Optional";
  (guess.problem ? form.elements.submit : problem).focus();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const address = await deliver(form, new FormData(form));
  if (address) location.assign(address);
});
