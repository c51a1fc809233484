// Sends a form until the server has answered. Its client token makes every repeat harmless.

import { backoffMs, refreshNow, showReachable } from "./live.js";

const PATIENCE_MS = 10000;
const SLOWEST_BYTES_PER_MS = 20;
const MAX_PAUSE_TRIES = 3; // near the end of a contest, seconds count

export const newToken = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export class Refusal extends Error {}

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
export async function send(form, fields, signal, onTrouble) {
  const body = await snapshot(fields, Number(form.dataset.maxBytes));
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
