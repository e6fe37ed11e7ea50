// The lists of datasets, jobs and models.

import { all, get, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, number, percent, quantity, shortId, words } from "../lib/format.js";
import { check, dialog, field, input } from "../lib/forms.js";
import { poll } from "../lib/polling.js";
import { buttonTo, go, linkTo } from "../lib/router.js";
import { when } from "../lib/time.js";
import { badge, button, empty, heading, paged, problem, table } from "../lib/widgets.js";
import { isActive, jobSeconds } from "../parts/jobs.js";
import { simulateButton, uploadDataset } from "../parts/upload.js";

const PAGE = 50;
const LISTED_JOBS = 500;

const listing = (name, columns, nothing) =>
  paged(PAGE, (items) => (items.length ? table(name, columns, items) : nothing));

/** A column of boxes that gathers ids. */
function picker(chosen, describe) {
  const box = (item) =>
    check(h("span.unseen", `Select ${describe(item)}`), {
      checked: chosen.has(item.id),
      onchange: (event) => (event.target.checked ? chosen.add(item.id) : chosen.delete(item.id)),
    });
  return [h("span.unseen", "Select"), box, "tick"];
}

function several(chosen, kind) {
  if (chosen.size < 2) throw new Error(`Select two or more ${kind} in the list first.`);
  return [...chosen];
}

export async function datasets(page) {
  const [items, chosen] = [await all("/datasets"), new Set()];
  const columns = [
    picker(chosen, (d) => d.name),
    ["Dataset", (d) => linkTo(["datasets", d.id], d.name), "name"],
    ["Rows", (d) => count(d.rows), "number"],
    ["Tags", (d) => count(d.columns.length), "number"],
    ["From", (d) => when(d.time?.start)],
    ["To", (d) => when(d.time?.end)],
    ["Stored", (d) => when(d.created_at)],
  ];
  const join = async () => {
    const joined = await send("POST", "/datasets/join", { dataset_ids: several(chosen, "datasets") });
    go(["datasets", joined.id]);
  };
  page.show(
    "Datasets",
    heading(
      "Datasets",
      "Historian exports and lab files.",
      items.length > 1 && button("Join selected", join),
      simulateButton(),
    ),
    uploadDataset(page),
    h("section.card.flush", listing("Datasets", columns, empty("No datasets yet.")).show(items)),
  );
}

export async function jobs(page) {
  const columns = [
    ["Job", (j) => linkTo(["jobs", j.id], `${j.target} · ${shortId(j.id)}`), "name"],
    ["Method", (j) => j.method],
    ["Status", (j) => [badge(j.status), isActive(j) && ` ${percent(j.progress)}`]],
    ["Ended by", (j) => j.stop_reason && words(j.stop_reason)],
    ["Took", jobSeconds, "number"],
    ["Asked for", (j) => when(j.created_at)],
    ["Model", (j) => j.model_id && linkTo(["models", j.model_id], shortId(j.model_id))],
  ];
  const [list, notice] = [listing("Jobs", columns, empty("Nothing has been trained yet.")), h("div")];
  const refresh = async (signal) => {
    const { items, next } = await get("/jobs", { limit: LISTED_JOBS }, signal);
    list.show(items);
    fill(notice, next && h("p.hint", `These are the newest ${LISTED_JOBS}.`));
  };
  await refresh();
  page.show(
    "Jobs",
    heading("Jobs", "Training runs, newest first.", buttonTo(["train"], "Train a model")),
    notice,
    h("section.card.flush", list),
  );
  poll(page, 3000, refresh, (error) => fill(notice, problem(error)));
}

export async function models(page) {
  const [items, chosen] = [await all("/models"), new Set()];
  const columns = [
    picker(chosen, (m) => shortId(m.id)),
    ["Model", (m) => linkTo(["models", m.id], `${m.target} · ${shortId(m.id)}`), "name"],
    ["Verdict", (m) => badge(m.verdict.grade)],
    ["Method", (m) => m.method],
    ["Inputs", (m) => count(m.inputs.length), "number"],
    ["Test RMSE", (m) => quantity(m.metrics.test.rmse, m.unit), "number"],
    ["Test R²", (m) => number(m.metrics.test.r2), "number"],
    ["Trained", (m) => when(m.created_at)],
  ];
  const compare = () => go(["compare", "models"], { id: several(chosen, "models") });
  const nothing = empty("No models yet. ", linkTo(["train"], "Train one"), ", or import one.");
  page.show(
    "Models",
    heading(
      "Models",
      "Newest first.",
      items.length > 1 && button("Compare selected", compare),
      button("Import", importModel),
    ),
    h("section.card.flush", listing("Models", columns, nothing).show(items)),
  );
}

function importModel() {
  const submit = async ({ file }) => {
    const exported = await new Response(file.files[0]).json().catch(() => {
      throw new Error("That file is not JSON. Choose a model's JSON export.");
    });
    go(["models", (await send("POST", "/models", exported)).id]);
  };
  dialog(
    "Import a model",
    "Import",
    submit,
    field("A model's JSON export", input("file", { type: "file", accept: ".json", required: true })),
  );
}
