// What every page does.

import { refresh } from "./live.js";
import { notify } from "./notices.js";
import { listen } from "./socket.js";
import { showTimes } from "./times.js";

function announceVerdict({ id, problem, verdict, verdict_name: name, score }) {
  if (!verdict || verdict === "JE") return;
  notify({
    text: `Problem ${problem}, submission ${id}: ${name}${score ? `, ${score} points` : ""}`,
    colour: { AC: "success", CE: "warning" }[verdict] ?? "danger",
  });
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
    changed: refresh,
    notice(message) {
      notify({ ...message, stays: true });
      refresh();
    },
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
