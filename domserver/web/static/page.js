// What every page does.

import { refresh } from "./live.js";
import { listen } from "./socket.js";
import { showTimes } from "./times.js";

const NOTICE_MS = 10000;

function announceVerdict({ id, problem, verdict, verdict_name: name, score }) {
  if (!verdict || verdict === "JE") return;
  const notice = document.createElement("div");
  const colour = { AC: "success", CE: "warning" }[verdict] ?? "danger";
  notice.className = `toast show p-3 fs-6 border-0 text-bg-${colour}`;
  notice.textContent = `Problem ${problem}, submission ${id}: ${name}${score ? `, ${score} points` : ""}`;
  document.getElementById("notices").append(notice);
  setTimeout(() => notice.remove(), NOTICE_MS);
}

function showConnected(connected) {
  document.body.toggleAttribute("data-connected", connected);
  document.getElementById("offline").hidden = connected;
}

if (document.querySelector("[data-live]")) {
  const { contest, socket } = document.body.dataset;
  const showsOthers = document.querySelector("[data-live~=results]");
  listen(socket, { contest }, {
    connect() {
      showConnected(true);
      refresh(); // for whatever happened since the page was made
    },
    disconnect: () => showConnected(false),
    contest: refresh,
    judging: refresh,
    results: () => showsOthers && refresh(),
    submission(message) {
      announceVerdict(message);
      refresh();
    },
  });
}

const polled = document.querySelector("[data-refresh-s]");
if (polled) setInterval(refresh, 1000 * polled.dataset.refreshS);

showTimes();
setInterval(showTimes, 250);
document.addEventListener("refreshed", showTimes);

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
