// Forms and dialogs.

import { h } from "./dom.js";
import { words } from "./format.js";
import { attempt, button, prose, row } from "./widgets.js";

let fields = 0;

export function field(label, control, help) {
  control.id = `field-${++fields}`;
  if (help) control.setAttribute("aria-describedby", `${control.id}-help`);
  const remark = help && h("small", { id: `${control.id}-help` }, prose(help));
  return h("div.field", h("label", { for: control.id }, label), control, remark);
}

export const input = (name, attributes) => h("input", { name, autocomplete: "off", ...attributes });

export const numberInput = (name, attributes) => input(name, { type: "number", step: "any", ...attributes });

export const timeInput = (name, value) => input(name, { type: "datetime-local", required: true, value });

export const check = (label, attributes) =>
  h("label.check", h("input", { type: "checkbox", ...attributes }), label);

/** A choice is a value, or a value and its label. */
export const options = (choices, chosen) =>
  choices.map((choice) => {
    const [value, label = value] = [choice].flat();
    return h("option", { value, selected: value === chosen }, label);
  });

export const select = (name, choices, chosen, attributes) =>
  h("select", { name, ...attributes }, options(choices, chosen));

/** `submit` is given the form's controls by name. */
export function form(label, submit, content, ...otherButtons) {
  const go = h("button.primary", label);
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(go, () => submit(event.target.elements));
  };
  return h("form", { onsubmit }, content, row(go, otherButtons));
}

/** Ask before an action. The dialog stays, with the reason, if the action is refused. */
export function dialog(title, label, submit, ...content) {
  const done = async (controls) => {
    await submit(controls);
    element.close();
  };
  const body = form(
    label,
    done,
    content,
    button("Cancel", () => element.close()),
  );
  const element = h("dialog", { "aria-label": title, onclose: () => element.remove() }, h("h2", title), body);
  document.querySelector("main").append(element);
  element.showModal();
}

/** A button that asks first. */
export const guarded = (label, question, consequence, work) =>
  button(label, () => dialog(question, label, work, h("p", consequence)));

/** Fields for the properties of a JSON Schema. Its `read` gives those that are filled in. */
export function schemaFields(properties, values = {}) {
  const entries = Object.entries(properties).map(([name, schema]) => ({
    name,
    help: schema.description,
    ...schemaControl(name, { ...schema, ...schema.anyOf?.[0] }, values[name]),
  }));
  const element = h(
    "div.fields",
    entries.map(({ name, control, help }) => field(words(name), control, help)),
  );
  element.read = () =>
    Object.fromEntries(
      entries
        .filter(({ control }) => control.value)
        .map(({ name, control, parse }) => [name, parse(control.value)]),
    );
  return element;
}

export const lines = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

function schemaControl(name, schema, value) {
  const placeholder = schema.default == null ? "Automatic" : String(schema.default);
  if (schema.type === "boolean") {
    const usual = { true: "Default: yes", false: "Default: no" }[placeholder] ?? placeholder;
    const choices = [
      ["", usual],
      ["true", "Yes"],
      ["false", "No"],
    ];
    return { control: select(name, choices, String(value)), parse: JSON.parse };
  }
  if (schema.enum) {
    const choices = [["", schema.default == null ? placeholder : `Default: ${placeholder}`], ...schema.enum];
    const parse = (text) => schema.enum.find((choice) => String(choice) === text);
    return { control: select(name, choices, value), parse };
  }
  if (schema.type === "array") {
    return {
      control: h("textarea", { name, rows: 1, placeholder: "One to a line" }, value?.join("\n")),
      parse: lines,
    };
  }
  return ["number", "integer"].includes(schema.type)
    ? { control: numberInput(name, { value, placeholder }), parse: Number }
    : { control: input(name, { value, placeholder }), parse: String };
}
