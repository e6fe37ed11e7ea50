// Building elements. A string is always text: nothing here parses HTML.

const SVG_TAGS = new Set(["svg", "path"]);
const FOCUSABLE = "a, button, input, select, summary, [tabindex]";

const nodes = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `h("td.number", { title }, "text", child)`. An attribute named `on...` is a listener. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  if (classes.length) element.classList.add(...classes);
  element.append(...nodes(children));
  return element;
}

/** Replace an element's content, unless it is the same, and keep the keyboard's place in it. */
export function fill(element, ...children) {
  const fresh = element.cloneNode(false);
  fresh.append(...nodes(children));
  if (fresh.isEqualNode(element)) return element;
  const place = [...element.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
  element.replaceChildren(...fresh.childNodes);
  element.querySelectorAll(FOCUSABLE)[place]?.focus({ preventScroll: true });
  return element;
}
