// What keys do in the editor: indentation, bracket pairs and comments.

const INDENT = "    ";
const CLOSERS = { "(": ")", "[": "]", "{": "}", '"': '"', "'": "'" };

// The one way to change a textarea that the browser's own undo knows of.
export function replace(area, start, end, text, from = start + text.length, to = from) {
  if (area.value.slice(start, end) !== text) {
    area.focus();
    area.setSelectionRange(start, end);
    document.execCommand(text ? "insertText" : "delete", false, text);
  }
  area.setSelectionRange(from, to);
}

function around(area) {
  const { value, selectionStart: start, selectionEnd: end } = area;
  const lineStart = start && value.lastIndexOf("\n", start - 1) + 1;
  const before = value.slice(lineStart, start);
  const [indent] = before.match(/^[ \t]*/);
  const unit = /^\t/m.test(value) ? "\t" : INDENT;
  return { value, start, end, lineStart, before, indent, unit, next: value[end] ?? "" };
}

function changeLines(area, change) {
  const { value, start, end, lineStart } = around(area);
  const lineEnd = `${value}\n`.indexOf("\n", end > start ? end - 1 : end);
  const old = value.slice(lineStart, lineEnd);
  const text = change(old.split("\n")).join("\n");
  const caret = Math.max(lineStart, start + text.length - old.length);
  const selection = start === end ? [caret] : [lineStart, lineStart + text.length];
  replace(area, lineStart, lineEnd, text, ...selection);
}

const dedented = (line) => line.replace(/^(\t| {1,4})/, "");

function tab(area, backwards) {
  const { start, end, before, unit } = around(area);
  if (backwards) changeLines(area, (lines) => lines.map(dedented));
  else if (start !== end) changeLines(area, (lines) => lines.map((line) => line && unit + line));
  else replace(area, start, end, unit.slice(before.length % unit.length));
}

function toggleComment(area, mark) {
  changeLines(area, (lines) => {
    const filled = lines.filter((line) => line.trim());
    if (filled.every((line) => line.trimStart().startsWith(mark))) {
      return lines.map((line) =>
        line.replace(line.trim().startsWith(`${mark} `) ? `${mark} ` : mark, ""),
      );
    }
    const depth = filled.reduce((least, line) => Math.min(least, line.search(/\S/)), Infinity);
    return lines.map(
      (line) => line.trim() && `${line.slice(0, depth)}${mark} ${line.slice(depth)}`,
    );
  });
}

function newLine(area) {
  const { start, end, before, indent, unit, next } = around(area);
  const last = before.trimEnd().at(-1);
  const opens = last && "([{:".includes(last);
  const text = `\n${indent}${opens ? unit : ""}`;
  const rest = opens && CLOSERS[last] === next ? `\n${indent}` : "";
  replace(area, start, end, text + rest, start + text.length);
}

function backspace(area) {
  const { start, end, before, next } = around(area);
  if (start !== end) return false;
  if (CLOSERS[before.at(-1)] === next) replace(area, start - 1, end + 1, "");
  else if (/^ +$/.test(before)) replace(area, start - (before.length % 4 || 4), end, "");
  else return false;
  return true;
}

function pair(area, key, syntax) {
  const { value, start, end, lineStart, before, indent, next } = around(area);
  const isQuote = CLOSERS[key] === key;
  const opens = CLOSERS[key] && (key !== "'" || syntax.pairsApostrophes);
  if (start !== end) {
    if (!opens) return false;
    replace(area, start, end, key + value.slice(start, end) + CLOSERS[key], start + 1, end + 1);
  } else if (key === next && (isQuote || ")]}".includes(key))) {
    area.setSelectionRange(end + 1, end + 1);
  } else if (opens && /^[\s)\]};,]?$/.test(next) && !(isQuote && /[\w\\"']$/.test(before))) {
    replace(area, start, end, key + CLOSERS[key], start + 1);
  } else if (key === "}" && before && before === indent) {
    replace(area, lineStart, end, `${dedented(indent)}}`);
  } else return false;
  return true;
}

export function assistTyping(area, currentSyntax) {
  let tabLeaves = false;
  area.addEventListener("blur", () => (tabLeaves = false));
  area.addEventListener("keydown", (event) => {
    const { key, shiftKey } = event;
    if (event.isComposing || key === "Shift") return;
    // AltGr, with which many layouts type brackets, shows as Ctrl and Alt on Windows.
    const isCommand = event.metaKey || (event.ctrlKey && !event.altKey);
    const syntax = currentSyntax();
    let handled = true;
    if (isCommand && key === "/" && syntax.lineComment) toggleComment(area, syntax.lineComment);
    else if (isCommand) handled = false;
    else if (key === "Tab" && !tabLeaves) tab(area, shiftKey);
    else if (key === "Enter") newLine(area);
    else if (key === "Backspace") handled = backspace(area);
    else handled = key.length === 1 && pair(area, key, syntax);
    tabLeaves = key === "Escape";
    if (handled) event.preventDefault();
  });
}
