// Notices in the corner of the page, and a mark in the title of a tab that is out of sight.

const SHOWN_MS = 10000;
const MAX_SHOWN = 4;
const title = document.title;

function element(tag, className, textContent = "") {
  return Object.assign(document.createElement(tag), { className, textContent });
}

function whenSeen(then) {
  if (!document.hidden) return then();
  document.addEventListener("visibilitychange", then, { once: true });
}

// `page` is an address below the contest's.
export function notify({ title: heading, text, page, colour = "primary", stays = false }) {
  const notice = element("div", `toast show notice fs-6 border-0 text-bg-${colour}`);
  const body = element(page ? "a" : "div", "text-reset text-decoration-none");
  if (page) body.href = `${document.body.dataset.contestAddress}/${page}`;
  if (heading) body.append(element("strong", "d-block", heading));
  body.append(text);
  const close = element("button", "text-reset", "×");
  close.setAttribute("aria-label", "Dismiss");
  close.onclick = () => notice.remove();
  notice.append(body, close);

  const corner = document.getElementById("notices");
  corner.append(notice);
  if (corner.children.length > MAX_SHOWN) corner.firstElementChild.remove();
  document.title = `● ${title}`;
  whenSeen(() => {
    document.title = title;
    if (!stays) setTimeout(() => notice.remove(), SHOWN_MS);
  });
}
