// The pieces that views are made of.

import { fill, h } from "./dom.js";
import { count, NONE, words } from "./format.js";

// Only what is abnormal has a colour, and it has a shape and a word as well.
const SEVERITY = {
  uncertain: "caution",
  watch: "caution",
  weak: "caution",
  held_back: "caution",
  frozen: "caution",
  no_readings: "caution",
  bad: "alarm",
  stale: "alarm",
  no_connection: "alarm",
  retrain: "alarm",
  not_usable: "alarm",
  failed: "alarm",
};

export const severity = (state) => SEVERITY[state] ?? "normal";

export const badge = (state) => h(`span.badge.${severity(state)}`, state === "ok" ? "OK" : words(state));

export const loading = (text = "Loading…") => h("p.loading", { role: "status" }, text);

export const empty = (...content) => h("p.empty", content);

export const hint = (...content) => h("p.hint", content);

/** The server puts the names of options in backticks. */
export const prose = (text, code = (name) => h("code", name)) =>
  text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? code(part) : part));

export const problem = (error) => h("p.notice.alarm", { role: "alert" }, h("span", prose(error.message)));

export const bullets = (items) =>
  items.length > 0 &&
  h(
    "ul.bullets",
    items.map((item) => h("li", item)),
  );

export const row = (...content) => h("div.row", content);

export const heading = (title, subtitle, ...actions) =>
  h("div.heading", h("div", h("h1", title), subtitle && h("p", subtitle)), row(actions));

export const card = (title, ...content) => h("section.card", h("h2", title), content);

export const cardWith = (title, tools, ...content) =>
  h("section.card", h("div.heading", h("h2", title), row(tools)), content);

export const fold = (title, ...content) => h("details", h("summary", title), content);

/** Pairs of a label and a value, with an optional remark. */
export const facts = (items) =>
  h(
    "dl.facts",
    items
      .filter(Boolean)
      .map(([label, value, remark]) =>
        h("div", h("dt", label), h("dd", value, remark && h("small", remark))),
      ),
  );

/** Run what a control asks for, once at a time, and show a refusal under the row that the control is in. */
export async function attempt(control, work) {
  if (control.ariaDisabled) return;
  const anchor = control.closest(".heading") ?? control.closest(".row, .scroll") ?? control;
  if (anchor.nextElementSibling?.matches(".refusal")) anchor.nextElementSibling.remove();
  control.ariaDisabled = "true";
  try {
    await work();
  } catch (error) {
    anchor.after(h("div.refusal", problem(error)));
  } finally {
    control.ariaDisabled = null;
  }
}

export function button(label, work, attributes = {}) {
  const onclick = (event) => attempt(event.currentTarget, work);
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/** One of several, by label. */
export function toggle(name, labels, chosen, onChoose) {
  const group = h("div.toggle", { role: "group", "aria-label": name });
  const choose = (label) => {
    for (const item of group.children) item.ariaPressed = String(item.textContent === label);
  };
  const press = (label) => () => {
    choose(label);
    return onChoose(label);
  };
  fill(
    group,
    labels.map((label) => button(label, press(label))),
  );
  choose(chosen);
  return Object.assign(group, { choose });
}

/** A column is a title, what it shows of an item, and a class such as `number`. */
export function table(name, columns, items) {
  const shown = columns.filter(Boolean);
  const line = (item) =>
    h(
      "tr",
      shown.map(([, cell, kind]) => h("td", { class: kind }, cell(item) ?? NONE)),
    );
  const head = h(
    "tr",
    shown.map(([title, , kind]) => h("th", { scope: "col", class: kind }, title)),
  );
  const attributes = { tabindex: 0, role: "group", "aria-label": name };
  return h("div.scroll", attributes, h("table", h("thead", head), h("tbody", items.map(line))));
}

/** A long list a page at a time. Its `show` takes new items, and `draw` makes one page of them. */
export function paged(size, draw) {
  const element = h("div");
  let items = [];
  let first = 0;
  const turn = (to) => {
    first = Math.max(0, Math.min(to, Math.floor((items.length - 1) / size) * size));
    const last = Math.min(first + size, items.length);
    const pager = h(
      "div.row.pager",
      `${count(first + 1)}–${count(last)} of ${count(items.length)}`,
      button("Previous", () => turn(first - size), { disabled: !first }),
      button("Next", () => turn(first + size), { disabled: last === items.length }),
    );
    return fill(element, draw(items.slice(first, last)), items.length > size && pager);
  };
  element.show = (fresh, to = first) => {
    items = fresh;
    return turn(to);
  };
  return element;
}
