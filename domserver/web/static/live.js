// Brings the elements marked `data-live` up to date, from a fresh copy of the page.

const MIN_GAP_MS = 700;
const MAX_PAUSE_MS = 15000;

const liveParts = () => document.querySelectorAll("[data-live]");
// As the server last sent them. Leaving an unchanged part alone keeps selection and focus.
const sent = new WeakMap([...liveParts()].map((part) => [part, part.innerHTML]));
let wanted = null; // "all", or only "results"
let running = false;
let gapMs = MIN_GAP_MS;
let wake = () => {};

// Longer with each try, and at random, so that a restarted server is not met by all at once.
export const backoffMs = (tries) =>
  Math.min(1000 * 1.5 ** tries, MAX_PAUSE_MS) * (0.5 + Math.random() / 2);

export function showReachable(isReachable) {
  document.getElementById("offline").hidden = isReachable;
}

export const refresh = () => keepRefreshing("all");

// The server may then leave out the parts that results do not change.
export function refreshResults(pauseMs) {
  gapMs = Math.max(MIN_GAP_MS, pauseMs);
  keepRefreshing(wanted ?? "results");
}

async function keepRefreshing(what) {
  wanted = what;
  if (running) return;
  running = true;
  for (let failures = 0; wanted;) {
    const asked = wanted;
    wanted = null;
    let hurried = false;
    wake = () => (hurried = true);
    try {
      await replaceLiveParts(asked);
      failures = 0;
    } catch {
      wanted = "all";
      failures += 1;
    }
    showReachable(!failures);
    await new Promise((resolve) => {
      wake = resolve;
      setTimeout(resolve, hurried ? 0 : failures ? backoffMs(failures) : gapMs);
    });
  }
  running = false;
}

// For what the reader is waiting for.
export function refreshNow() {
  wake();
  refresh();
}

async function replaceLiveParts(asked) {
  const { href } = location;
  const response = await fetch(href, {
    headers: { "Juryroom-Refresh": asked },
    signal: AbortSignal.timeout(15000),
  });
  if (response.status >= 500) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (href !== location.href) return void (wanted = "all");
  document.dispatchEvent(new Event("refreshing"));
  for (const part of liveParts()) {
    const replacement = fresh.getElementById(part.id);
    if (!replacement || replacement.innerHTML === sent.get(part)) continue;
    sent.set(part, replacement.innerHTML);
    const scrolled = part.querySelector(".table-responsive")?.scrollLeft;
    part.replaceChildren(...replacement.childNodes);
    if (scrolled) part.querySelector(".table-responsive")?.scrollTo(scrolled, 0);
  }
  document.dispatchEvent(new Event("refreshed"));
}
