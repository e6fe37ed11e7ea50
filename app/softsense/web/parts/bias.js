// An operator's actions on a sensor's bias.

import { now } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { decimalsFor, labelled, quantity, signed, withUnit } from "../lib/format.js";
import { dialog, field, guarded, numberInput, timeInput } from "../lib/forms.js";
import { wall, zone } from "../lib/time.js";
import { badge, button, card, facts, row } from "../lib/widgets.js";

export const biasText = ({ bias, bias_limit, unit }) =>
  withUnit(signed(bias, decimalsFor(bias_limit, 3)), unit);

/** A card with a `draw`. */
export function biasCard(live) {
  const act = (action, more) => live.act("POST", "/bias", { action, ...more });
  const set = () =>
    dialog(
      "Set the bias",
      "Set",
      ({ bias }) => act("set", { value: bias.valueAsNumber }),
      field(
        labelled("Bias", live.sensor.unit),
        numberInput("bias", { required: true }),
        "The served value moves at once.",
      ),
    );
  const discard = () =>
    dialog(
      "Void the labs of a period",
      "Void",
      ({ start, end }) => act("void", { start: start.value, end: end.value }),
      h(
        "p",
        "For a time when an instrument or the lab was wrong. The bias is worked out again without those labs.",
      ),
      field(`From (${zone})`, timeInput("start")),
      field(`To (${zone})`, timeInput("end", wall(now()).slice(0, 16))),
    );
  const [state, actions] = [h("div"), row()];
  const draw = () => {
    const { bias_frozen, bias_limit, gain, unit } = live.sensor;
    fill(
      state,
      facts([
        ["Updates", badge(bias_frozen ? "frozen" : gain ? "following_labs" : "none_at_this_gain")],
        ["Gain", String(gain)],
        ["Limit", `±${quantity(bias_limit, unit)}`],
      ]),
    );
    fill(
      actions,
      bias_frozen
        ? guarded("Resume", "Resume bias updates?", "The bias follows the labs again.", () => act("resume"))
        : guarded("Freeze", "Freeze the bias?", "Labs are still stored, but do not move it.", () =>
            act("freeze"),
          ),
      button("Set", set),
      button("Void a period", discard),
    );
  };
  return Object.assign(card("Bias", state, actions), { draw });
}
