// One model: the verdict first, then the evidence.

import { all, download, get, ifThere, path, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, shortId, words } from "../lib/format.js";
import { check, dialog, field, guarded, input, options, select } from "../lib/forms.js";
import { plot } from "../lib/plots.js";
import { go, linkTo } from "../lib/router.js";
import { when } from "../lib/time.js";
import { button, heading, hint, paged, severity } from "../lib/widgets.js";
import { saveApproval } from "../parts/approval.js";
import { modelSheet } from "../parts/model-sheet.js";
import { whatIf } from "../parts/what-if.js";

export async function model(page) {
  const route = path`/models/${page.id}`;
  const [summary, report] = await Promise.all([get(route), get(`${route}/report`)]);
  const dataset = summary.dataset_id && (await ifThere(get(path`/datasets/${summary.dataset_id}`)));
  const figures = [];
  const draw = (label, figure, _share, height) => {
    const chart = plot(page, label, height);
    figures.push([chart, figure]);
    return chart;
  };
  const sheet = modelSheet(summary, report, draw, (items, make) => paged(15, make).show(items));
  const remove = async () => {
    await send("DELETE", route);
    go(["models"]);
  };
  const title = `Model of ${summary.target}`;
  const about = [
    `${shortId(summary.id)} · ${summary.method}${summary.kind === summary.method ? "" : `: ${summary.kind}`} · ${count(summary.inputs.length, "input")} · `,
    summary.job_id ? linkTo(["jobs", summary.job_id], `trained ${when(summary.created_at)}`) : "imported",
    dataset && [" on ", linkTo(["datasets", dataset.id], dataset.name)],
  ];
  page.show(
    title,
    heading(
      title,
      about,
      guarded("Delete", "Delete this model?", "This cannot be undone.", remove),
      button("Export", () => exportModel(route)),
      button("Approval report", () => saveApproval(summary, report)),
      button("Deploy", () => deploy(summary), { class: "primary" }),
    ),
    sheet.verdict,
    sheet.fit,
    sheet.inputs,
    sheet.curves,
    whatIf(summary, dataset),
    sheet.record,
  );
  for (const [chart, figure] of figures) {
    await chart.draw(figure);
    // Lets the browser show each plot as it is ready.
    await new Promise((resolve) => setTimeout(resolve));
  }
}

function exportModel(route) {
  const formats = [
    ["json", "JSON, for Softsense and Python"],
    ["onnx", "ONNX, for any ONNX runtime"],
  ];
  const submit = ({ format }) => download(`${route}/export`, { format: format.value });
  dialog("Export the model", "Download", submit, field("Format", select("format", formats)));
}

async function deploy(model) {
  const sensors = await all("/sensors");
  const effect = h("div");
  const explain = () => {
    const sensor = sensors.find((other) => other.name === name.value);
    const roles = [
      ["", `Replace version ${sensor?.version} now`],
      ["/challenger", "Run in shadow, as its challenger"],
    ];
    const renamed = sensor && (sensor.target !== model.target || sensor.unit !== model.unit);
    fill(
      effect,
      sensor ? field("This sensor exists", select("role", roles)) : hint("This makes a new sensor."),
      renamed && check(`${model.target} is the same quality as its ${sensor.target}`, { name: "same" }),
    );
  };
  const suggested = model.target
    .replace(/[^\p{L}\p{N}_.:-]+/gu, "_")
    .replace(/^[_.:-]+|_+$/g, "")
    .slice(0, 100);
  const name = input("sensor", {
    required: true,
    value: suggested,
    list: "sensors",
    pattern: "[\\p{L}\\p{N}_][\\p{L}\\p{N}_.:\\-]*",
    oninput: explain,
  });
  explain();
  const submit = async ({ role, same }) => {
    await send("PUT", path`/sensors/${name.value}` + (role?.value ?? ""), {
      model_id: model.id,
      same_quality: same?.checked,
    });
    go(["sensors", name.value]);
  };
  const { grade, reasons } = model.verdict;
  dialog(
    "Deploy this model",
    "Deploy",
    submit,
    grade !== "usable" && h(`p.notice.${severity(grade)}`, `${words(grade)}. ${reasons[0]}`),
    field("Sensor name", name, "What plant systems call. Letters, digits and `_ . : -`."),
    h("datalist", { id: "sensors" }, options(sensors.map((sensor) => sensor.name))),
    effect,
  );
}
