// What a job and a comparison both ask for: the data and the target, and folded away, all the rest.

import { all, get, openapi } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, labelled } from "../lib/format.js";
import { field, input, lines, options, schemaFields, select } from "../lib/forms.js";
import { linkTo, remember } from "../lib/router.js";
import { when } from "../lib/time.js";
import { card, fold, hint, row } from "../lib/widgets.js";
import { excluded, listExcluded } from "./exclusions.js";
import { dropZone, simulateButton, uploadDataset } from "./upload.js";

const GROUPS = {
  Labs: ["lab_delay_seconds", "window_seconds", "target_kind", "lab_every", "hold_seconds", "interpolation"],
  Testing: ["test_fraction", "validation_fraction", "split", "sequence", "refit", "seed"],
  "Network and budget": [
    "activation",
    "output",
    "weight_decay",
    "published",
    "max_iterations",
    "max_seconds",
    "target_rmse",
  ],
};

export const needData = (page) =>
  card("There is no data to train on yet", uploadDataset(page), row(simulateButton()));

/** Null if there are no datasets. `read` gives the request, less its method. */
export async function trainingFields(page) {
  const [datasets, { items: methods }, { components }] = await Promise.all([
    all("/datasets"),
    get("/methods"),
    openapi(),
  ]);
  if (!datasets.length) return null;
  const byId = (id) => datasets.find((dataset) => dataset.id === id);
  const twin = (d) => datasets.some((other) => other !== d && other.name === d.name);
  const choices = () =>
    datasets.map((d) => [
      d.id,
      `${d.name} (${count(d.rows, "row")}${twin(d) ? `, stored ${when(d.created_at)}` : ""})`,
    ]);
  const labChoices = () => [["", "None: the target is in the plant data"], ...choices()];

  const source = select("dataset", choices(), page.query.get("dataset"), { onchange: () => changed(true) });
  const labs = select("labs", labChoices(), page.query.get("labs"), { onchange: () => changed() });
  const target = select("target", [], null, { required: true, onchange: () => changed() });
  const inputs = h("select", { multiple: true, size: 6 });
  const [chips, look] = [h("div"), h("span")];
  const changed = (newSource, wanted = target.value) => {
    const { columns } = byId(labs.value || source.value);
    const targets = columns.map(({ name, unit }) => [name, labelled(name, unit)]);
    target.replaceChildren(...options(columns.length > 1 ? [["", "Choose…"], ...targets] : targets, wanted));
    if (newSource) inputs.replaceChildren(...options(byId(source.value).columns.map(({ name }) => name)));
    listExcluded(chips, source.value);
    fill(look, linkTo(["datasets", source.value], "Look at the trends"));
    remember({ dataset: source.value, labs: labs.value || null, target: target.value || null });
  };
  page.signal.throwIfAborted();
  changed(true, page.query.get("target"));
  const labUpload = dropZone(page, "Upload a lab file", (stored) => {
    datasets.unshift(stored);
    labs.replaceChildren(...options(labChoices(), stored.id));
    changed();
  });

  const { properties } = components.schemas.JobRequest;
  const groups = Object.entries(GROUPS).map(([title, names]) => [
    title,
    schemaFields(Object.fromEntries(names.map((name) => [name, properties[name]]))),
  ]);
  const area = (placeholder) => h("textarea", { rows: 2, placeholder });
  const [filters, formulas, signs] = [
    "feed_flow > 20",
    "reflux_ratio = reflux_flow / feed_flow",
    "bottom_temp = -1",
  ].map(area);
  const hidden = input("hidden", { placeholder: "Automatic", pattern: "[0-9, ]*" });
  groups.at(-1)[1].prepend(field("Hidden units", hidden, "For each layer, such as `10` or `8, 4`."));

  return {
    methods,
    main: [
      h(
        "div.fields.main",
        h("div", field("Plant data", source), hint(look)),
        h("div", field("Lab file", labs), labUpload),
        field("Target", target, "The quality to estimate."),
      ),
      chips,
    ],
    more: (...first) =>
      fold(
        "More settings",
        first,
        h("h3", "Inputs"),
        h(
          "div.fields",
          field("Inputs", inputs, "With none selected, every usable tag is a candidate."),
          field(
            "Filters",
            filters,
            "One to a line. Outside them the model is not trained, and gives no value.",
          ),
          field("Formulas", formulas, "One to a line. Each is one more input."),
          field("Gain signs", signs, "One to a line: 1 if the target rises with the tag, -1 if it falls."),
        ),
        groups.map(([title, fields]) => [h("h3", title), fields]),
      ),
    read() {
      const chosen = [...inputs.selectedOptions].map(({ value }) => value);
      return Object.assign(
        {
          dataset_id: source.value,
          lab_dataset_id: labs.value || null,
          target: target.value,
          inputs: chosen.length ? chosen : null,
          exclude: excluded(source.value),
          filters: lines(filters.value),
          formulas: assignments(formulas.value, String),
          gain_signs: assignments(signs.value, Number),
          hidden: hidden.value.match(/\d+/g)?.map(Number),
        },
        ...groups.map(([, fields]) => fields.read()),
      );
    },
  };
}

function assignments(text, parse) {
  const pairs = lines(text).map((line) => {
    const [, name, value] = /^(.+?)\s*=\s*(.+)$/.exec(line) ?? [];
    if (!name) throw new Error(`Write "${line}" as a name, an equals sign and a value.`);
    return [name, parse(value)];
  });
  return Object.fromEntries(pairs);
}
