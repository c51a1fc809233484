// Brings the elements marked `data-live` up to date, from a fresh copy of the page.

const MIN_GAP_MS = 700;
const RETRY_MS = 3000;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
let wanted = false;
let running = false;

export async function refresh() {
  wanted = true;
  if (running) return;
  running = true;
  while (wanted) {
    wanted = false;
    try {
      await replaceLiveParts();
      await sleep(MIN_GAP_MS);
    } catch {
      wanted = true;
      await sleep(RETRY_MS);
    }
  }
  running = false;
}

async function replaceLiveParts() {
  const response = await fetch(location.href, {
    headers: { "Juryroom-Refresh": "1" },
    signal: AbortSignal.timeout(30000),
  });
  if (response.status >= 500) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  document.dispatchEvent(new Event("refreshing"));
  for (const part of document.querySelectorAll("[data-live]")) {
    const replacement = fresh.getElementById(part.id);
    // Leaving an unchanged part alone keeps the reader's selection and focus.
    if (!replacement || replacement.innerHTML === part.innerHTML) continue;
    const scrolled = part.querySelector(".table-responsive")?.scrollLeft;
    part.replaceChildren(...replacement.childNodes);
    if (scrolled) part.querySelector(".table-responsive")?.scrollTo(scrolled, 0);
  }
  document.dispatchEvent(new Event("refreshed"));
}
