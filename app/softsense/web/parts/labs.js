// Entering, correcting and retracting a sensor's labs. Times go without an offset, and are read in the page's zone.

import { path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, decimalsFor, fixed, labelled, NONE, signed, withUnit } from "../lib/format.js";
import { dialog, field, form, input, numberInput, timeInput } from "../lib/forms.js";
import { wall, when, zone } from "../lib/time.js";
import { badge, button, card, empty, fold, paged, table } from "../lib/widgets.js";
import { biasText } from "./bias.js";
import { dropZone } from "./upload.js";

/** A card with a `draw(labs)`. */
export function labCard(live) {
  const { unit } = live.sensor;
  const outcome = h("div", { role: "status" });
  const fields = (lab) => [
    // No default: a result comes hours after its sample, and a wrong time would make a wrong bias.
    field(`Sampled at (${zone})`, timeInput("time", lab && wall(lab.sampled_at).slice(0, 16))),
    field(labelled("Result", unit), numberInput("result", { required: true, value: lab?.value })),
  ];
  const post = async (sample_id, sampled_at, { result }) => {
    fill(outcome);
    const { accepted, reason } = await live.act("POST", "/labs", {
      sample_id,
      sampled_at,
      value: result.valueAsNumber,
    });
    const text = accepted
      ? `Accepted. The bias is now ${biasText(live.sensor)}.`
      : `Stored, but held back from the bias. ${reason}`;
    fill(outcome, h(accepted ? "p.notice" : "p.notice.caution", text));
  };
  const enter = async (controls) => {
    const { id, time } = controls;
    await post(id.value.trim() || time.value, time.value, controls);
    time.form.reset();
  };
  const correct = (lab) => {
    // A time that is left alone keeps its seconds and its offset.
    const submit = (controls) =>
      post(
        lab.sample_id,
        controls.time.value === controls.time.defaultValue ? lab.sampled_at : controls.time.value,
        controls,
      );
    dialog(`Correct lab ${lab.sample_id}`, "Correct", submit, fields(lab));
  };
  const retract = ({ sample_id }) => {
    const submit = () => live.act("DELETE", path`/labs/${sample_id}`).then(() => fill(outcome));
    dialog(
      `Retract lab ${sample_id}?`,
      "Retract",
      submit,
      h("p", "The bias is worked out again without it."),
    );
  };
  const action = (label, work, lab) =>
    button(label, () => work(lab), { class: "quiet", "aria-label": `${label} lab ${lab.sample_id}` });
  const decimals = () => decimalsFor(live.sensor.bias_limit, 3);
  const columns = [
    ["Sampled", (lab) => [when(lab.sampled_at), h("small.reason", lab.sample_id)]],
    [
      labelled("Result", unit),
      (lab) =>
        fixed(lab.value, Math.max(decimals(), Math.min(7, String(lab.value).split(".")[1]?.length ?? 0))),
      "number",
    ],
    [labelled("Estimate", unit), (lab) => fixed(lab.estimate, decimals()), "number"],
    [
      labelled("Off by", unit),
      (lab) => (lab.estimate === null ? NONE : signed(lab.value - lab.estimate, decimals())),
      "number",
    ],
    [
      "For the bias",
      (lab) => [badge(lab.accepted ? "used" : "held_back"), lab.reason && h("small.reason", lab.reason)],
    ],
    [
      h("span.unseen", "Actions"),
      (lab) => [action("Correct", correct, lab), action("Retract", retract, lab)],
      "number",
    ],
  ];
  const list = paged(6, (labs) =>
    labs.length ? table("Labs", columns, labs) : empty("No labs in the trend's period."),
  );
  const loaded = ({ labs, accepted, bias }) => {
    fill(
      outcome,
      h(
        "p.notice",
        `${count(labs, "lab")} read, and ${count(accepted)} accepted. The bias is now ${withUnit(signed(bias), unit)}.`,
      ),
    );
    return live.changed();
  };
  const entry = form("Enter lab", enter, [
    fields(),
    field("Sample id", input("id", { placeholder: "Default: its time", maxlength: 200 })),
  ]);
  entry.className = "inline";
  const file = fold(
    "Enter a file of labs",
    dropZone(live.page, "Upload lab results", loaded, `${live.route}/lab-file`),
  );
  return Object.assign(card("Labs", entry, outcome, list, file), {
    draw: (labs) => list.show(labs.toReversed()),
  });
}
