// Sliders that ask the model what it would estimate for a settled unit.

import { path, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { decimalsFor, fixed, withUnit } from "../lib/format.js";
import { badge, bullets, button, cardWith, hint, problem } from "../lib/widgets.js";
import { estimate } from "./reading.js";

const SLIDERS = 12;

/** Each tag starts at its mean in the dataset, or without that in the middle of its range. */
export function whatIf(model, dataset) {
  const means = new Map(dataset?.columns.map(({ name, mean }) => [name, mean]));
  const usual = ({ name, min, max }) => Math.min(max, Math.max(min, means.get(name) ?? (min + max) / 2));
  const [values, answer, sliders] = [new Map(), h("div.answer", { role: "status" }), h("div.sliders")];
  let [asking, moved] = [false, false];

  const ask = async () => {
    moved = true;
    if (asking) return;
    asking = true;
    while (moved) {
      moved = false;
      const rows = Array(model.history_rows + 1).fill(Object.fromEntries(values));
      try {
        const { prediction } = await send("POST", path`/models/${model.id}/explain`, { rows });
        const { value, interval } = estimate(prediction, model.unit);
        const reasons = prediction.reasons.slice(0, 3).map(({ message }) => message);
        fill(
          answer,
          hint(model.target),
          value,
          hint(`95% interval: ${interval}`),
          badge(prediction.status),
          bullets(reasons),
        );
      } catch (error) {
        fill(answer, problem(error));
      }
    }
    asking = false;
  };
  const slider = (tag) => {
    const text = h("span");
    const set = (value) => {
      values.set(tag.name, value);
      text.textContent = withUnit(fixed(value, decimalsFor(tag.max - tag.min, 3)), tag.unit);
      control.ariaValueText = text.textContent;
    };
    const oninput = () => {
      set(control.valueAsNumber);
      ask();
    };
    const control = h("input", {
      type: "range",
      min: tag.min,
      max: tag.max,
      step: "any",
      value: usual(tag),
      "aria-label": tag.name,
      oninput,
    });
    set(usual(tag));
    return h("div.slider", h("span", tag.name), text, control);
  };
  const reset = () => {
    for (const tag of model.inputs) values.set(tag.name, usual(tag));
    const main = model.inputs.toSorted((a, b) => b.importance - a.importance).slice(0, SLIDERS);
    sliders.replaceChildren(...main.map(slider));
    return ask();
  };
  reset();
  const rest =
    model.inputs.length > SLIDERS
      ? ` These ${SLIDERS} matter most; the rest stay at their usual values.`
      : "";
  return cardWith(
    "What if",
    button("Reset", reset),
    hint(`The estimate once the unit has settled at these values.${rest}`),
    h("div.what-if", sliders, answer),
  );
}
