// A code editor on a real textarea, which keeps undo, phones and screen readers working.
// Its text is invisible. The lines in view are painted beneath it, in colour.

import { scan, syntaxOf } from "./syntax.js";
import { assistTyping, replace } from "./typing.js";

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export class Editor {
  #area;
  #text = element("div", "editor-text");
  #gutter = element("div", "editor-gutter");
  #syntax = syntaxOf();
  #scanned = null;
  #faults = new Set();
  #frame = 0;

  constructor(area) {
    this.#area = area;
    for (const layer of [this.#text, this.#gutter]) layer.setAttribute("aria-hidden", "true");
    area.before(this.#text, this.#gutter);
    area.parentElement.classList.add("painted");
    assistTyping(area, () => this.#syntax);
    area.addEventListener("input", () => {
      this.#scanned = null;
      this.markFaults([]);
    });
    for (const event of ["scroll", "focus", "blur"]) area.addEventListener(event, this.#repaint);
    document.addEventListener("selectionchange", this.#repaint);
    new ResizeObserver(this.#repaint).observe(area);
  }

  set language(id) {
    this.#syntax = syntaxOf(id);
    this.#scanned = null;
    this.#repaint();
  }

  // Without a step to undo.
  load(code) {
    this.#area.value = code;
    this.#area.setSelectionRange(0, 0);
    this.#scanned = null;
    this.#repaint();
  }

  overwrite(code) {
    replace(this.#area, 0, this.#area.value.length, code, 0);
    this.#area.scrollTo(0, 0);
  }

  markFaults(lineNumbers) {
    this.#faults = new Set(lineNumbers);
    this.#repaint();
  }

  goTo(lineNumber) {
    const above = this.#area.value.split("\n").slice(0, lineNumber - 1);
    const at = above.reduce((sum, line) => sum + line.length + 1, 0);
    this.#area.focus();
    this.#area.setSelectionRange(at, at);
    this.#area.scrollTo(0, above.length * this.#lineHeight - this.#area.clientHeight / 2);
  }

  get #lineHeight() {
    return parseFloat(getComputedStyle(this.#area).lineHeight);
  }

  #repaint = () => {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#paint());
  };

  #paint() {
    const { value, selectionStart, selectionEnd, scrollTop, scrollLeft, clientHeight } = this.#area;
    const { lines, partners } = (this.#scanned ??= scan(value, this.#syntax));
    const height = this.#lineHeight;
    const first = Math.max(0, Math.floor(scrollTop / height) - 1);
    const shown = lines.slice(first, first + Math.ceil(clientHeight / height) + 3);
    const hasCaret = document.activeElement === this.#area && selectionStart === selectionEnd;
    const caretLine = hasCaret && value.slice(0, selectionStart).split("\n").length;
    const bracket = [selectionStart - 1, selectionStart].find((at) => hasCaret && partners.has(at));
    const matched = [bracket, partners.get(bracket)];

    const piece = ({ text, kind, at }) =>
      kind ? element("span", matched.includes(at) ? "matched" : `code-${kind}`, text) : text;
    const row = (number, ...content) => {
      const state = this.#faults.has(number) ? "faulty" : number === caretLine ? "current" : "";
      return element("div", state, ...content);
    };
    this.#text.replaceChildren(
      ...shown.map((it, index) => row(first + index + 1, ...it.map(piece))),
    );
    this.#gutter.replaceChildren(
      ...shown.map((_, index) => row(first + index + 1, first + index + 1)),
    );
    const { style } = this.#area.parentElement;
    style.setProperty("--above", `${first * height - scrollTop}px`);
    style.setProperty("--beside", `${-scrollLeft}px`);
    style.setProperty("--digits", Math.max(2, String(lines.length).length));
  }
}
