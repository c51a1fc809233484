// Files dropped anywhere on the page go into a file input. The server guesses from their names.

// `then` gets the guess, or {} if there is none.
export function takeFiles(input, then) {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  const showTarget = (shown) => document.body.classList.toggle("dropping", shown);

  document.addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    showTarget(true);
  });
  document.addEventListener("dragleave", (event) => event.relatedTarget || showTarget(false));
  document.addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    showTarget(false);
    input.files = event.dataTransfer.files;
    input.dispatchEvent(new Event("change"));
  });

  input.addEventListener("change", async () => {
    const query = () => `${new URLSearchParams([...input.files].map((it) => ["name", it.name]))}`;
    const asked = query();
    if (!asked) return;
    const { guess: address } = input.dataset;
    const answer = fetch(`${address}${address.includes("?") ? "&" : "?"}${asked}`).then(
      (response) => response.json(),
    );
    const guess = await answer.catch(() => ({}));
    if (asked === query()) then(guess);
  });
}
