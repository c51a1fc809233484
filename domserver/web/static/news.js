// A team's notices of verdicts and messages: as pushed or, failing that, as a refresh shows them.

import { notify } from "./notices.js";

const listed = () =>
  [...document.querySelectorAll("#verdicts > span")].map((it) => ({
    ...it.dataset,
    verdict_name: it.textContent,
  }));
const keyOf = ({ id, verdict, score }) => `${id} ${verdict} ${score ?? ""}`;
const countUnread = () => parseInt(document.getElementById("unread")?.textContent) || 0;

const told = new Set(listed().map(keyOf));
let awaited = null; // the submission whose outcome the page was waiting for, before a refresh
let unread = countUnread();
let mayHaveMissed = false;

export function announceVerdict(message, watched = document.querySelector("[data-status]")) {
  const { id, problem, verdict, verdict_name: name, score } = message;
  if (!verdict || verdict === "JE" || told.has(keyOf(message))) return;
  told.add(keyOf(message));
  const isWatched = watched?.dataset.status === `${document.body.dataset.contest}:${id}`;
  if (isWatched && !document.hidden) return;
  notify({
    text: `Problem ${problem}, submission ${id}: ${name}${score ? `, ${score} points` : ""}`,
    colour: { AC: "success", CE: "warning" }[verdict] ?? "danger",
    page: `submissions/${id}`,
  });
}

export const noteSocketDown = () => (mayHaveMissed = true);

function catchUp() {
  for (const message of listed()) announceVerdict(message, awaited);
  if (mayHaveMissed && countUnread() > unread)
    notify({ text: "There is a new message from the jury.", page: "clarifications", stays: true });
  unread = countUnread();
  mayHaveMissed = !document.body.hasAttribute("data-connected");
}

if (document.getElementById("verdicts")) {
  document.addEventListener(
    "refreshing",
    () => (awaited = document.querySelector("[data-status]")),
  );
  document.addEventListener("refreshed", catchUp);
}
