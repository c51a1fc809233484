// Sends a form until the server has answered. Its client token makes every repeat harmless.

import { backoffMs, refreshNow, showReachable } from "./live.js";

const PATIENCE_MS = 10000;
const SLOWEST_BYTES_PER_MS = 20;
const MAX_PAUSE_TRIES = 3; // near the end of a contest, seconds count

export const newToken = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

class Refusal extends Error {}

const byId = (id) => document.getElementById(id);
let sending = null;

export function say(text, colour = "danger", canCancel = false) {
  byId("message").classList.remove("alert-danger", "alert-warning");
  byId("message").classList.add(`alert-${colour}`);
  byId("message").hidden = !text;
  byId("message-text").textContent = text;
  byId("cancel").hidden = !canCancel;
}

// A file that is too large, or changes on disk, fails a request just as a broken network does.
async function snapshot(form, maxBytes) {
  const fixed = new FormData();
  for (const [name, value] of form) {
    if (typeof value === "string") fixed.append(name, value);
    else if ((maxBytes -= value.size) < 0) throw new Refusal(`${value.name} is far too large.`);
    else if (value.name) {
      const content = await value.arrayBuffer().catch(() => {
        throw new Refusal(`${value.name} has changed, or cannot be read. Choose it again.`);
      });
      fixed.append(name, new File([content], value.name));
    }
  }
  return fixed;
}

function pause(ms, signal) {
  return new Promise((resolve) => {
    setTimeout(resolve, ms);
    addEventListener("online", resolve, { once: true, signal });
    signal.addEventListener("abort", resolve);
  });
}

async function attempt(address, body, signal) {
  const size = [...body.values()].reduce((sum, it) => sum + (it.size ?? it.length), 0);
  const request = new AbortController();
  setTimeout(() => request.abort(), PATIENCE_MS + size / SLOWEST_BYTES_PER_MS);
  signal.addEventListener("abort", () => request.abort());
  try {
    const response = await fetch(address, {
      method: "POST",
      body,
      headers: { "Juryroom-Refresh": "1" },
      signal: request.signal,
    });
    return { response, text: await response.text() };
  } catch {
    return {};
  }
}

function messageIn(text) {
  const page = new DOMParser().parseFromString(text, "text/html");
  return page.getElementById("refusal")?.textContent;
}

// Returns the address of the page that shows it, or nothing if `signal` ends the tries.
async function send(form, fields, signal, onTrouble) {
  const body = await snapshot(fields, Number(form.closest("[data-max-bytes]").dataset.maxBytes));
  for (let tries = 0; !signal.aborted; tries++) {
    const { response, text } = await attempt(form.action, body, signal);
    if (response?.status === 201) return response.headers.get("Location");
    if (response?.status < 500) {
      throw new Refusal(messageIn(text) ?? `The server answered ${response.status}.`);
    }
    if (signal.aborted) break;
    onTrouble(response && messageIn(text));
    if (!response) (showReachable(false), refreshNow());
    await pause(backoffMs(Math.min(tries, MAX_PAUSE_TRIES)), signal);
  }
}

// One at a time, but a submission does not wait behind a test run.
export const isBusy = (mode) => sending && (mode === "run" || sending.mode !== "run");

// Tells the reader how it goes. Returns the address of the page that shows it, if it arrived.
export async function deliver(form, fields) {
  const mode = fields.get("mode");
  if (isBusy(mode)) return;
  sending?.abort();
  const own = (sending = Object.assign(new AbortController(), { mode }));
  const tell = (...message) => sending === own && say(...message);
  const noun = mode === "run" ? "Not run" : "Not submitted";
  form.classList.add("sending");
  say("");
  try {
    const address = await send(form, fields, own.signal, (cause) =>
      tell(
        `${noun} yet. ${cause ?? "The server cannot be reached."} This page keeps trying, so leave it open.`,
        "warning",
        true,
      ),
    );
    if (address) tell("");
    else tell("Stopped trying. If it arrived after all, it shows under Submissions.", "warning");
    return address;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    tell(`${noun}. ${error.message}`);
  } finally {
    if (sending === own) {
      sending = null;
      form.classList.remove("sending");
    }
  }
}

byId("cancel").addEventListener("click", () => sending?.abort());
addEventListener("beforeunload", (event) => sending && event.preventDefault());
