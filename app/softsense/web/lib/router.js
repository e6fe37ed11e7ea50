// Views by URL: #/section/id?query. A view's timers and requests end when the user leaves it.

import { queryString } from "./api.js";
import { fill, h } from "./dom.js";
import { button, loading, problem, row } from "./widgets.js";

const main = document.querySelector("main");
let visit;
let route;

export const link = (steps, query) => `#/${steps.map(encodeURIComponent).join("/")}${queryString(query)}`;

export const linkTo = (steps, text, query) => h("a", { href: link(steps, query) }, text);

export const buttonTo = (steps, text, query) => h("a.button", { href: link(steps, query) }, text);

export function go(steps, query) {
  location.hash = link(steps, query);
}

/** Keep a view's state in its URL, without drawing it again. */
export function remember(query) {
  history.replaceState(null, "", location.hash.split("?")[0] + queryString(query));
}

export function start(router) {
  route = router;
  addEventListener("hashchange", reload);
  reload();
}

export async function reload() {
  const first = !visit;
  visit?.abort();
  visit = new AbortController();
  const { signal } = visit;
  const show = (title, ...content) => {
    signal.throwIfAborted();
    document.title = `${title} · Softsense`;
    fill(main, content);
    if (!first) main.focus({ preventScroll: true });
  };
  main.replaceChildren(loading());
  scrollTo(0, 0);
  try {
    const [, steps, query] = /^#?\/?([^?]*)\??(.*)$/.exec(location.hash);
    const [section, id] = steps.split("/").map(decodeURIComponent);
    await route({ section, id, query: new URLSearchParams(query), signal, show });
  } catch (error) {
    if (signal.aborted) return;
    show(
      "Error",
      h(
        "section.card.narrow",
        h("h1", "This view cannot be shown"),
        problem(error),
        row(button("Try again", reload)),
      ),
    );
    visit.abort();
  }
}
