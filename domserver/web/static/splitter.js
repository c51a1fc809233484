// The bar between statement and editor, which is dragged or moved with the arrow keys.

import { readDraft, writeDraft } from "./drafts.js";

const STEP = 3;
const bar = document.getElementById("splitter");

function moveTo(wanted) {
  const percent = Math.round(Math.min(Math.max(wanted, bar.ariaValueMin), bar.ariaValueMax));
  bar.ariaValueNow = percent;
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
  if (step) moveTo(Number(bar.ariaValueNow) + step);
});

moveTo(readDraft("layout")?.percent ?? bar.ariaValueNow);
