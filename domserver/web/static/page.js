// What every page does.

import { discardDrafts } from "./drafts.js";
import { backoffMs, refresh, refreshNow, refreshResults, showReachable } from "./live.js";
import { announceVerdict, noteSocketDown } from "./news.js";
import { notify } from "./notices.js";
import { listen } from "./socket.js";
import { showTimes } from "./times.js";

let polling = null;

const shownStatus = (id) => document.querySelector(`[data-status="${CSS.escape(id)}"]`);

// While there is no socket. Some networks let none through.
function poll(tries = 0) {
  clearTimeout(polling);
  polling = setTimeout(() => (refresh(), poll(tries + 1)), backoffMs(tries));
}

function showStatus({ id, status, summary, tests_done: done, tests_total: total }) {
  const shown = shownStatus(id);
  if (status === "done") return refreshNow();
  if (!shown) return;
  shown.querySelector("span").textContent = summary;
  const bar = shown.querySelector("progress");
  if (total) bar.value = done / total;
  else bar.removeAttribute("value");
}

if (document.querySelector("[data-live]")) {
  const { contest, socket } = document.body.dataset;
  const results = Boolean(document.querySelector("[data-live~=results]"));
  const status = Boolean(document.querySelector("[data-follows]"));
  listen(
    socket,
    { contest, status, results },
    {
      connect() {
        document.body.toggleAttribute("data-connected", true);
        clearTimeout(polling);
        polling = null;
        refreshNow(); // for whatever happened since the page was made
      },
      disconnect() {
        document.body.toggleAttribute("data-connected", false);
        noteSocketDown();
        if (polling === null) poll();
      },
      contest: refresh,
      judging: refresh,
      changed: refresh,
      results: ({ pause_ms: pauseMs }) => refreshResults(pauseMs),
      status: showStatus,
      notice(message) {
        notify({ ...message, stays: true });
        refresh();
      },
      submission(message) {
        announceVerdict(message);
        refreshNow();
      },
    },
  );
  document.addEventListener("sent", () => polling === null || poll());
  addEventListener("offline", () => (showReachable(false), refreshNow()));
  addEventListener("online", refreshNow);
}

const polled = document.querySelector("[data-refresh-s]");
if (polled) setInterval(refresh, 1000 * polled.dataset.refreshS);

showTimes();
setInterval(showTimes, 250);
document.addEventListener("refreshed", showTimes);

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  if (event.target.closest("#log-out") && !discardDrafts()) event.preventDefault();
});

// navigator.clipboard needs HTTPS, which a contest's network often lacks.
document.addEventListener("click", ({ target }) => {
  const source = document.getElementById(target.dataset.copy);
  if (!source) return;
  const put = (event) => {
    event.clipboardData.setData("text/plain", source.textContent);
    event.preventDefault();
  };
  document.addEventListener("copy", put);
  target.textContent = document.execCommand("copy") ? "Copied" : "Not copied";
  document.removeEventListener("copy", put);
  setTimeout(() => (target.textContent = "Copy"), 1500);
});
