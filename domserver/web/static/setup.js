// Times in the reader's own zone, and files by drag and drop. The forms work without either.

const MINUTE_MS = 60000;

for (const zone of document.querySelectorAll("[data-own-zone]")) {
  for (const input of zone.form.querySelectorAll("[type=datetime-local]")) {
    if (!input.defaultValue) continue;
    const moment = new Date(`${input.defaultValue}Z`);
    const local = new Date(moment - moment.getTimezoneOffset() * MINUTE_MS);
    input.value = local.toISOString().slice(0, 19);
  }
  zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

for (const zone of document.querySelectorAll(".drop-zone")) {
  const input = zone.querySelector("[type=file]");
  const progress = zone.querySelector("progress");
  const sendIfMeant = () => {
    if ("atOnce" in zone.dataset && input.files.length) input.form.requestSubmit();
  };
  zone.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("is-target");
  });
  zone.addEventListener("dragleave", () => zone.classList.remove("is-target"));
  zone.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("is-target");
    input.files = event.dataTransfer.files;
    sendIfMeant();
  });
  input.addEventListener("change", sendIfMeant);
  input.form.addEventListener("submit", () => (progress.hidden = false));
  addEventListener("pageshow", () => (progress.hidden = true));
}
