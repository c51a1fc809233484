// Slides rows into place, filters as you type, and scrolls the projector view.

import { refresh } from "./live.js";

const SLIDE_MS = 900;
const SCROLL_PX_PER_S = 45;
const REST_MS = 6000;

const rows = () => document.querySelectorAll(".ranking > tr");
let before = new Map();

document.addEventListener("refreshing", () => {
  before = new Map([...rows()].map((row) => [row.dataset.team, row.getBoundingClientRect().top]));
});

document.addEventListener("refreshed", () => {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  // All are measured before any moves, or each would cost a layout.
  const moves = [...rows()].map((row) => {
    const top = row.getBoundingClientRect().top;
    return [row, (before.get(row.dataset.team) ?? top) - top];
  });
  for (const [row, distance] of moves.filter(([, distance]) => Math.abs(distance) > 2)) {
    const onTop = distance > 0 ? { zIndex: 1 } : {};
    row.animate(
      [{ transform: `translateY(${distance}px)`, ...onTop }, { transform: "none", ...onTop }],
      { duration: SLIDE_MS, easing: "ease-in-out" },
    );
  }
});

function show(changes) {
  const address = new URL(location.href);
  for (const [name, value] of changes) {
    if (value) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
  }
  history.replaceState(null, "", address);
  refresh();
}

const filters = document.getElementById("filters");
filters?.addEventListener("input", () => show([...new FormData(filters), ["page", ""]]));

async function scrollForEver() {
  const rest = () => new Promise((resolve) => setTimeout(resolve, REST_MS));
  const bottom = () => document.documentElement.scrollHeight - innerHeight;
  for (;;) {
    await rest();
    const began = performance.now();
    for (let top = 0; top < bottom(); await new Promise(requestAnimationFrame)) {
      top = ((performance.now() - began) / 1000) * SCROLL_PX_PER_S;
      scrollTo({ top, behavior: "instant" });
    }
    await rest();
    const { page = 1, pages = 1 } = document.getElementById("pages")?.dataset ?? {};
    if (pages > 1) show([["page", (page % pages) + 1]]);
    scrollTo({ top: 0, behavior: "smooth" });
  }
}

if (document.body.classList.contains("projector")) scrollForEver();
