// A model's report for change approval: one HTML file, with no script and nothing outside it.

import { get, ifThere, now, path, request, save, session } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, labelled, shortId } from "../lib/format.js";
import { picture } from "../lib/plots.js";
import { when, zone } from "../lib/time.js";
import { bullets, card, facts, heading, table } from "../lib/widgets.js";
import { modelSheet } from "./model-sheet.js";

const WIDTH = 960;
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

export async function saveApproval(model, report) {
  const figures = [];
  const draw = (label, figure, share, height) => {
    const image = h("img.figure", { alt: label });
    figures.push([image, figure, WIDTH * share, height]);
    return image;
  };
  const sheet = modelSheet(model, report, draw, (items, make) => make(items));
  const title = `Soft sensor for ${labelled(model.target, model.unit)}`;
  const signatures = [
    ["Role", String],
    ...["Name", "Date", "Signature"].map((name) => [name, () => "", "blank"]),
  ];
  const body = h(
    "main.report",
    heading(
      title,
      `Report for change approval · made ${when(now())} by Softsense ${session.info.version} · times in ${zone}`,
    ),
    sheet.verdict,
    await origin(model),
    sheet.fit,
    sheet.inputs,
    sheet.curves,
    sheet.record,
    card("Approval", table("Approval", signatures, ["Prepared by", "Checked by", "Approved by"])),
  );
  // A document without a window loads no images, which the workbench's content policy would refuse.
  const file = document.implementation.createHTMLDocument(title);
  file.documentElement.lang = "en";
  file.body.append(body);
  for (const [image, ...figure] of figures) image.src = await picture(...figure);
  const style = await (await request("/static/style.css")).text();
  const head = `<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="${POLICY}"><style>${style}</style>`;
  const html = `<!doctype html>${file.documentElement.outerHTML.replace("<head>", () => `<head>${head}`)}`;
  save(new File([html], `model-${shortId(model.id)}-report.html`, { type: "text/html" }));
}

async function origin(model) {
  const job = model.job_id && (await ifThere(get(path`/jobs/${model.job_id}`)));
  const source = async (label, id) => {
    const data = id && (await ifThere(get(path`/datasets/${id}`)));
    const span = data?.time ? `, ${when(data.time.start)} to ${when(data.time.end)}` : "";
    return id && [label, data?.name ?? "Since deleted", data && count(data.rows, "row") + span];
  };
  return card(
    "Origin",
    facts([
      ["Model", model.id, `${job ? "trained" : "imported; trained"} ${when(model.created_at)}`],
      ["Method", model.method, model.kind],
      await source("Plant data", model.dataset_id),
      await source("Labs", job?.request.lab_dataset_id),
    ]),
    job && bullets(job.request.exclude.map(({ start, end }) => `Left out: ${when(start)} to ${when(end)}.`)),
  );
}
