// A problem's workspace: the editor and its draft, files in its place, Run and Submit.

import { readDraft, whenAnotherTabWrites, writeDraft } from "./drafts.js";
import { takeFiles } from "./dropping.js";
import { Editor } from "./editor.js";
import { refreshNow } from "./live.js";
import { deliver, isBusy, newToken, say } from "./sending.js";
import "./splitter.js";

const DOUBLE_CLICK_MS = 1500;

const byId = (id) => document.getElementById(id);
const form = byId("solution");
const {
  code,
  language,
  files,
  entry_point: entryPoint,
  custom_input: input,
  own_input: ownInput,
} = form.elements;
const editor = code && new Editor(code);
const draftName = location.pathname;

let tokens = {}; // by mode. In the draft, so that even a reload makes no second submission.
let answeredAt = 0;

function save() {
  if (!code) return;
  const draft = {
    code: code.value,
    language: language.value,
    input: input?.value,
    ownInput: ownInput?.checked,
    tokens,
  };
  const isSaved = writeDraft(draftName, draft);
  if (language.value) writeDraft("language", { language: language.value });
  byId("draft-state").textContent = !isSaved
    ? "This browser keeps no drafts"
    : code.value && "Draft saved";
}

function chooseLanguage(id) {
  if ([...language.options].some((option) => option.value === id)) language.value = id;
  editor.language = language.value;
}

function restore() {
  const draft = readDraft(draftName);
  chooseLanguage(draft?.language || language.value || readDraft("language")?.language);
  if (!draft) return;
  if (draft.code !== code.value) editor.load(draft.code);
  if (input) [input.value, ownInput.checked] = [draft.input ?? "", draft.ownInput];
  tokens = draft.tokens;
  byId("draft-state").textContent = code.value && "Draft saved";
}

function showFiles() {
  const chosen = [...files.files];
  const item = ({ name, size }) =>
    Object.assign(document.createElement("li"), {
      textContent: `${name} (${size < 1024 ? `${size} B` : `${Math.round(size / 1024)} KiB`})`,
    });
  if (!form.classList.contains("has-files")) save(); // with its language, which files may change
  form.classList.toggle("has-files", chosen.length > 0);
  byId("file-names").replaceChildren(...chosen.map(item));
  byId("other-problem").hidden = true;
  if (!isBusy("run")) say("");
  if (!code) return;
  code.disabled = chosen.length > 0;
  byId("edit-file").hidden = chosen.length !== 1;
  const fits = ({ name }) =>
    language.selectedOptions[0].dataset.extensions?.split(" ").includes(name.split(".").pop());
  if (chosen.length && !chosen.some(fits)) language.value = "";
  entryPoint.value = "";
  byId("entry-point").hidden = true;
}

function showGuess(guess) {
  const other = guess.problem && guess.problem !== form.dataset.problem;
  byId("other-problem").hidden = !other;
  if (other)
    byId("other-problem").textContent =
      `The name suggests problem ${guess.problem_title}, which is not this one.`;
  if (!code) return;
  if (!language.value) chooseLanguage(guess.language);
  byId("entry-point").hidden = !guess.has_entry_point;
  entryPoint.placeholder = guess.entry_point ?? "Found by the judge";
}

function dropFiles() {
  files.value = "";
  showFiles();
  if (code) restore();
}

async function start(mode) {
  if (isBusy(mode)) return;
  // The same code counts as new only for someone who has seen what came of it.
  const isSettled =
    !document.querySelector("[data-status]") && performance.now() - answeredAt > DOUBLE_CLICK_MS;
  if (!tokens[mode] || (tokens[mode].isAnswered && isSettled)) tokens[mode] = { value: newToken() };
  const body = new FormData(form);
  body.set("mode", mode);
  body.set("client_token", tokens[mode].value);
  if (!files.files.length) save();
  const address = await deliver(form, body);
  if (!address) return;
  tokens[mode].isAnswered = true;
  answeredAt = performance.now();
  if (!files.files.length) save();
  history.replaceState(null, "", address);
  document.dispatchEvent(new Event("sent"));
  document.addEventListener(
    "refreshed",
    () => byId("outcome").scrollIntoView({ block: "nearest" }),
    { once: true },
  );
  refreshNow();
}

function markFaults() {
  const isOfThisCode = byId("outcome-source")?.value === code.value;
  const lines = isOfThisCode ? byId("outcome").querySelectorAll("[data-line]") : [];
  editor.markFaults([...lines].map((it) => Number(it.dataset.line)));
}

if (code) {
  const served = { code: code.value, language: language.value };
  const address = new URL(location.href);
  restore();
  if (address.searchParams.has("edit")) {
    address.searchParams.delete("edit");
    history.replaceState(null, "", address);
    chooseLanguage(served.language);
    editor.overwrite(served.code);
    save();
  }
  form.addEventListener("input", ({ target }) => target === files || files.files.length || save());
  language.addEventListener("change", () => chooseLanguage(language.value));
  whenAnotherTabWrites(draftName, restore);
  markFaults();
  document.addEventListener("refreshed", markFaults);
  byId("outcome").addEventListener(
    "click",
    ({ target }) => target.dataset.line && editor.goTo(Number(target.dataset.line)),
  );
  byId("edit-file").addEventListener("click", async () => {
    const [text, chosen] = [await files.files[0].text(), language.value];
    dropFiles();
    chooseLanguage(chosen);
    editor.overwrite(text.replaceAll("\r\n", "\n"));
    save();
  });
}

files.addEventListener("change", showFiles);
takeFiles(files, showGuess);
if (files.files.length) showFiles();
else if (code) byId("entry-point").hidden = true;
byId("drop-files").addEventListener("click", dropFiles);

form.addEventListener("submit", (event) => {
  event.preventDefault();
  start(event.submitter.value);
});

document.addEventListener("click", ({ target }) => {
  if (!target.dataset.useInput) return;
  [input.value, ownInput.checked] = [byId(target.dataset.useInput).textContent, true];
  input.focus();
  save();
});

document.addEventListener("keydown", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  if (event.key === "Enter") byId(event.shiftKey ? "submit" : "run")?.click();
  else if (event.key !== "s") return; // the draft is saved already
  event.preventDefault();
});
