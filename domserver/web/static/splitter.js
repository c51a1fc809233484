// The bar between statement and editor, which is dragged or moved with the arrow keys.

import { readDraft, writeDraft } from "./drafts.js";

const STEP = 3;
const bar = document.getElementById("splitter");
const value = (which) => Number(bar.getAttribute(`aria-value${which}`));

function moveTo(wanted) {
  const percent = Math.round(Math.min(Math.max(wanted, value("min")), value("max")));
  bar.setAttribute("aria-valuenow", percent);
  bar.parentElement.style.setProperty("--split", `${percent}%`);
  writeDraft("layout", { percent });
}

bar.addEventListener("pointerdown", (event) => {
  event.preventDefault();
  bar.setPointerCapture(event.pointerId);
});
bar.addEventListener("pointermove", ({ pointerId, clientX }) => {
  if (bar.hasPointerCapture(pointerId)) moveTo((100 * clientX) / innerWidth);
});
bar.addEventListener("keydown", ({ key }) => {
  const step = { ArrowLeft: -STEP, ArrowRight: STEP }[key];
  if (step) moveTo(value("now") + step);
});

moveTo(readDraft("layout")?.percent ?? value("now"));
