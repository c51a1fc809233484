// Plays the script that the server worked out. The place in it is kept in the address.

const VISIBLE_ROWS = 8;
const ROWS_BELOW_CURRENT = 2;
const AUTOMATIC_STEP_MS = 450;

const script = JSON.parse(document.body.dataset.script);
const [heading, stage, introduction, awardPanel] = ["heading", "stage", "introduction", "award"].map(
  (id) => document.getElementById(id),
);

// What one key press does. A team is pointed at before its first result shows.
const beats = [{ kind: "introduction" }, { kind: "overview" }];
for (const step of script.steps) {
  if (beats.at(-1).team !== step.team) beats.push({ kind: "point", team: step.team });
  if (step.cell !== undefined) beats.push({ kind: "reveal", ...step });
  else beats.at(-1).settles = true;
  if (step.awards?.length) beats.push({ kind: "award", ...step });
}
beats.push({ kind: "overview" });

const order = script.teams;
const teams = new Map(order.map((team) => [team.key, team]));
const lines = new Map();
const undoings = [];
let position = 0;
let timer = null;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function move(team, place) {
  order.splice(order.indexOf(team), 1);
  order.splice(place, 0, team);
}

function apply(beat) {
  const team = teams.get(beat.team);
  if (!team) return () => {};
  const [before, place] = [{ ...team }, order.indexOf(team)];
  team.settled ||= beat.settles;
  if (beat.kind === "reveal") {
    Object.assign(team, { cells: team.cells.with(beat.column, beat.cell), totals: beat.totals, tie: beat.tie });
    move(team, beat.place);
  }
  return () => {
    Object.assign(team, { settled: false }, before);
    move(team, place);
  };
}

function goTo(wanted) {
  const target = Math.min(Math.max(wanted, 0), beats.length - 1);
  while (position < target) undoings.push(apply(beats[++position]));
  for (; position > target; position--) undoings.pop()();
  history.replaceState(null, "", `#${position}`);
  draw();
}

function ranks() {
  let [counted, rank, tie] = [0, 0, null];
  return order.map((team) => {
    if (team.guest) return "–";
    counted++;
    if (team.tie !== tie) [rank, tie] = [counted, team.tie];
    return rank;
  });
}

function cellBox(cell, column, isNext) {
  if (!cell) return element("div", "cell untried", script.labels[column]);
  const [state, sign, figure, tries, unit] = cell;
  return element("div", `cell ${state}${isNext ? " next" : ""}`, `${sign} ${figure}`, element("small", "", `${tries} ${unit}`));
}

// The view climbs with the lowest team that is not settled, and does not chase one that jumps.
function firstVisiblePlace(beat) {
  if (position === beats.length - 1) return 0;
  const open = order.findLastIndex((team) => !team.settled);
  const lowest = Math.max(open, order.indexOf(teams.get(beat.team)));
  return Math.max(0, Math.min(lowest + ROWS_BELOW_CURRENT + 1, order.length) - VISIBLE_ROWS);
}

function draw() {
  const [beat, next] = [beats[position], beats[position + 1]];
  const [first, rankAt] = [firstVisiblePlace(beat), ranks()];
  const near = new Set();
  order.forEach((team, place) => {
    const isCurrent = team.key === beat.team;
    if (!isCurrent && Math.abs(place - first) > 2 * VISIBLE_ROWS) return;
    near.add(team.key);
    if (!lines.has(team.key)) lines.set(team.key, stage.appendChild(element("div", "")));
    const line = lines.get(team.key);
    line.className = `line${isCurrent ? " current" : team.settled ? " settled" : ""}`;
    line.dataset.team = team.id;
    line.style.setProperty("--place", Math.max(place - first, -VISIBLE_ROWS));
    const nextColumn = next?.team === team.key ? next.column : null;
    line.replaceChildren(
      element("span", "rank", rankAt[place]),
      element("div", "team", team.name, element("small", "", team.organization)),
      ...team.totals.map((total) => element("span", "total", total)),
      element("div", "cells", ...team.cells.map((cell, column) => cellBox(cell, column, column === nextColumn))),
    );
  });
  for (const [key, line] of lines) {
    if (!near.has(key)) lines.delete(key) && line.remove();
  }

  introduction.hidden = beat.kind !== "introduction";
  awardPanel.hidden = beat.kind !== "award";
  if (beat.kind === "award") {
    const team = teams.get(beat.team);
    awardPanel.replaceChildren(
      element("h2", "", team.name),
      element("p", "organization", team.organization),
      ...beat.awards.map((citation) => element("p", "citation", citation)),
    );
  }
}

function playToNextAward() {
  goTo(position + 1);
  const isOver = beats[position].kind === "award" || position === beats.length - 1;
  timer = isOver ? null : setTimeout(playToNextAward, AUTOMATIC_STEP_MS);
}

const forwards = () => goTo(position + 1);
const back = () => goTo(position - 1);
const KEYS = {
  " ": forwards, ArrowRight: forwards, PageDown: forwards, Enter: forwards,
  ArrowLeft: back, PageUp: back, Backspace: back,
  Home: () => goTo(0),
  // Not in one press, which by mistake would give the winner away.
  End: () => confirm("Show the final standings now?") && goTo(Infinity),
  a: (wasPlaying) => wasPlaying || playToNextAward(),
  f: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()),
};

document.addEventListener("keydown", (event) => {
  const act = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  // A key that is held down runs on, but not past an award.
  if (event.repeat && beats[position].kind === "award") return;
  const wasPlaying = timer !== null;
  clearTimeout(timer);
  timer = null;
  act(wasPlaying);
});

document.body.style.setProperty("--totals", script.titles.length);
const spans = (texts) => texts.map((text) => element("span", "", text));
heading.append(...spans(script.titles), element("div", "cells", ...spans(script.labels)));
goTo(Number(location.hash.slice(1)) || 0);
