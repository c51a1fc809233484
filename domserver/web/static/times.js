// Countdowns run from what the server said was left, whatever this machine's clock says.

import { refresh } from "./live.js";

const DAY_S = 24 * 3600;
const URGENT_S = 5 * 60;

const deadlines = new WeakMap();
const twoDigits = (number) => String(number).padStart(2, "0");

export function showTimes() {
  for (const element of document.querySelectorAll("[data-countdown]")) {
    if (!deadlines.has(element)) {
      deadlines.set(element, performance.now() + Number(element.dataset.countdown));
    }
    const left = Math.max(0, Math.floor((deadlines.get(element) - performance.now()) / 1000));
    const [hours, minutes] = [Math.floor(left / 3600), Math.floor(left / 60) % 60];
    const clock = `${hours}:${twoDigits(minutes)}:${twoDigits(left % 60)}`;
    element.textContent = left > 2 * DAY_S ? `${Math.round(left / DAY_S)} days` : clock;
    element.classList.toggle("urgent", left < URGENT_S);
    // No push comes when a team's own window opens or closes.
    if (deadlines.get(element) < performance.now()) {
      element.removeAttribute("data-countdown");
      refresh();
    }
  }
  for (const element of document.querySelectorAll("time:not([title])")) {
    element.title = element.textContent;
    element.textContent = new Date(element.dateTime).toLocaleString();
  }
}
