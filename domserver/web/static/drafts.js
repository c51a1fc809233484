// Drafts stay in this browser, apart for each account, until someone logs out.

const PREFIX = "draft:";

const keyOf = (name) => `${PREFIX}${document.body.dataset.account}:${name}`;

// A browser may forbid storage, or have it full.
function guarded(action, otherwise) {
  try {
    return action();
  } catch {
    return otherwise;
  }
}

export const readDraft = (name) =>
  guarded(() => JSON.parse(localStorage.getItem(keyOf(name))), null);

export const writeDraft = (name, draft) =>
  guarded(() => localStorage.setItem(keyOf(name), JSON.stringify(draft)) ?? true, false);

export function whenAnotherTabWrites(name, then) {
  addEventListener("storage", ({ key, newValue }) => key === keyOf(name) && newValue && then());
}

// The next person at this machine must not find them.
export function discardDrafts() {
  const keys = guarded(
    () => Object.keys(localStorage).filter((it) => it.startsWith(keyOf(""))),
    [],
  );
  const hasCode = keys.some((key) => JSON.parse(localStorage.getItem(key)).code?.trim());
  if (hasCode && !confirm("Logging out deletes your drafts from this browser. Log out?"))
    return false;
  for (const key of keys) localStorage.removeItem(key);
  return true;
}
