// Countdowns run from what the server said was left, whatever this machine's clock says.

const deadlines = new WeakMap();
const twoDigits = (number) => String(number).padStart(2, "0");

export function showTimes() {
  for (const element of document.querySelectorAll("[data-countdown]")) {
    if (!deadlines.has(element)) {
      deadlines.set(element, performance.now() + Number(element.dataset.countdown));
    }
    const left = Math.max(0, Math.floor((deadlines.get(element) - performance.now()) / 1000));
    const [hours, minutes] = [Math.floor(left / 3600), Math.floor(left / 60) % 60];
    element.textContent = `${hours}:${twoDigits(minutes)}:${twoDigits(left % 60)}`;
  }
  for (const element of document.querySelectorAll("time:not([title])")) {
    element.title = element.textContent;
    element.textContent = new Date(element.dateTime).toLocaleString();
  }
}
