// Methods racing from the same first weights, and models on the same test rows.

import { get, ifThere, path, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, duration, labelled, NONE, number, percent, quantity, shortId, words } from "../lib/format.js";
import { check, form } from "../lib/forms.js";
import { axis, dots, line, plot, timeAxis } from "../lib/plots.js";
import { poll } from "../lib/polling.js";
import { go, linkTo } from "../lib/router.js";
import { position, when } from "../lib/time.js";
import {
  badge,
  button,
  card,
  cardWith,
  empty,
  heading,
  hint,
  problem,
  table,
  toggle,
} from "../lib/widgets.js";
import { isActive, jobSeconds, logAxis, targetUnit } from "../parts/jobs.js";
import { needData, trainingFields } from "../parts/training-form.js";

// Those of Wu and He's figures.
const FIRST_CHOICE = ["marquardt", "gdr"];
// Muted, and clear of the alarm colours. The dashes tell curves apart without them.
const COLOURS = ["#1f2a36", "#3d78b0", "#3f8f7f", "#8467a8", "#8794a2"];
const DASHES = ["solid", "dash", "dot", "dashdot"];
const style = (index) => ({
  color: COLOURS[index % COLOURS.length],
  dash: DASHES[index % DASHES.length],
  width: 1.8,
});

export async function newComparison(page) {
  const [fields, earlier] = await Promise.all([trainingFields(page), recent()]);
  const title = heading("Compare methods", [
    "Each starts from the same weights, on the same rows. To compare finished models, select them under ",
    linkTo(["models"], "Models"),
    ".",
  ]);
  if (!fields) return page.show("Compare", title, needData(page));
  const boxes = h(
    "fieldset.choices",
    h("legend", "Methods"),
    fields.methods.map(({ name, summary }) =>
      check(h("span", { title: summary }, name), { value: name, checked: FIRST_CHOICE.includes(name) }),
    ),
  );
  const submit = async () => {
    const methods = [...boxes.querySelectorAll(":checked")].map(({ value }) => value);
    if (!methods.length) throw new Error("Tick the methods to compare.");
    go(["compare", (await send("POST", "/comparisons", { ...fields.read(), methods })).id]);
  };
  const columns = [
    ["Comparison", (c) => linkTo(["compare", c.id], `${c.job.target} · ${shortId(c.id)}`), "name"],
    ["Methods", (c) => count(c.job_ids.length), "number"],
    ["Asked for", (c) => when(c.job.created_at)],
  ];
  page.show(
    "Compare",
    title,
    h("section.card", form("Compare", submit, [fields.main, boxes, fields.more()])),
    card(
      "Recent comparisons",
      earlier.length ? table("Recent comparisons", columns, earlier) : empty("None yet."),
    ),
  );
}

async function recent() {
  const { items } = await get("/comparisons", { limit: 20 });
  return Promise.all(
    items.map(async (item) => ({ ...item, job: await get(path`/jobs/${item.job_ids[0]}`) })),
  );
}

export async function comparison(page) {
  const route = path`/comparisons/${page.id}`;
  let race = await get(route);
  const [{ target, created_at }] = race.jobs;
  const unit = await targetUnit(race.jobs[0]);
  const [actions, notice, runs, levels, results] = [
    h("div.row"),
    h("div"),
    h("div"),
    h("div"),
    h("div.stack"),
  ];
  const charts = {
    seconds: plot(page, "Error against time", 380),
    iteration: plot(page, "Error against iteration", 380),
  };
  let part = "Training";

  const drawCurves = () =>
    Promise.all(Object.entries(charts).map(([key, chart]) => chart.draw(curves(race, key, part, unit))));
  const draw = async () => {
    fill(notice);
    fill(
      actions,
      badge(race.status),
      isActive(race) && [percent(race.progress), button("Cancel", () => send("POST", `${route}/cancel`))],
    );
    fill(runs, runTable(race, unit));
    fill(levels, levelTable(race, unit));
    await drawCurves();
    if (isActive(race)) return true;
    const found = await Promise.all(
      race.jobs.map(({ model_id }) => model_id && ifThere(get(path`/models/${model_id}`))),
    );
    const models = found.filter(Boolean);
    if (models.length) await onSharedRows(page, models, (...cards) => results.replaceChildren(...cards));
    return false;
  };
  const parts = toggle("Rows", ["Training", "Validation"], part, (label) => {
    part = label;
    return drawCurves();
  });
  page.show(
    "Compare",
    heading(`Methods on ${target}`, `Same rows, same first weights · ${when(created_at)}`, actions),
    notice,
    cardWith("Error curves", parts, h("div.columns", Object.values(charts))),
    card("Runs", runs),
    card("Time and iterations to reach a training error", levels),
    results,
  );
  const refresh = async (signal) => {
    race = await get(route, {}, signal);
    return draw();
  };
  if (await draw()) poll(page, 1000, refresh, (error) => fill(notice, problem(error)), 30_000);
}

function curves(race, key, part, unit) {
  const errors = part === "Training" ? "train_rmse" : "validation_rmse";
  // A log axis has no zero, so iterations count from one.
  const along = (run) => (key === "seconds" ? run.seconds : run.iteration.map((n) => n + 1));
  return {
    data: Object.entries(race.curves).map(([method, run], index) =>
      line(method, along(run), run[errors], style(index)),
    ),
    layout: {
      showlegend: true,
      xaxis: { ...logAxis(key === "seconds" ? "Time (s)" : "Iteration + 1"), dtick: 1 },
      yaxis: logAxis(labelled(`${part} RMSE`, unit)),
    },
  };
}

function runTable({ jobs, curves }, unit) {
  const last = (job, key) => curves[job.method][key].at(-1);
  const columns = [
    ["Method", (j) => linkTo(["jobs", j.id], j.method)],
    ["Status", (j) => [badge(j.status), j.error && h("small.reason", j.error)]],
    ["Ended by", (j) => j.stop_reason && words(j.stop_reason)],
    ["Iterations", (j) => count(last(j, "iteration")), "number"],
    ["Solver time", (j) => duration(last(j, "seconds")), "number"],
    ["Whole job", jobSeconds, "number"],
    ["Last training RMSE", (j) => quantity(last(j, "train_rmse"), unit), "number"],
  ];
  return table("Runs", columns, jobs);
}

function levelTable({ jobs, levels }, unit) {
  const reached = (level) => (job) => {
    const seconds = level.seconds[job.method];
    return seconds === null
      ? NONE
      : [duration(seconds), h("small", `${count(level.iterations[job.method])} iter.`)];
  };
  const columns = levels.map((level) => [
    [`≤\u00a0${number(level.train_rmse)}`, h("small", unit)],
    reached(level),
    "number",
  ]);
  return levels.length
    ? table("Error levels", [["Method", (j) => j.method], ...columns], jobs)
    : empty("No errors yet.");
}

export async function sideBySide(page) {
  const ids = [...new Set(page.query.getAll("id"))];
  const models = await Promise.all(ids.map((id) => get(path`/models/${id}`)));
  const title = heading(
    "Models side by side",
    "Errors on different rows say nothing of which model is better, so only shared test rows count here.",
  );
  if (!ids.length)
    return page.show("Compare", title, empty("Select some under ", linkTo(["models"], "Models"), "."));
  await onSharedRows(page, models, (...cards) => page.show("Compare", title, cards));
}

async function onSharedRows(page, models, show) {
  const shared = await get("/side-by-side", { model_id: models.map(({ id }) => id) });
  const title = "Models on the same test rows";
  if (!shared.actual.length) {
    return show(
      card(
        title,
        empty("These models share no test rows. Train them on the same target, with the same test period."),
      ),
    );
  }
  const rows = models.map((model, index) => ({
    ...model,
    ...shared.models[index],
    label: `${model.method} · ${shortId(model.id)}`,
  }));
  const [{ target, unit }] = models;
  const columns = [
    ["Model", (m) => linkTo(["models", m.id], m.label)],
    ["Verdict", (m) => badge(m.verdict.grade)],
    ["Inputs", (m) => count(m.inputs.length), "number"],
    ["RMSE", (m) => quantity(m.metrics.rmse, m.unit), "number"],
    ["MAE", (m) => quantity(m.metrics.mae, m.unit), "number"],
    ["R²", (m) => number(m.metrics.r2), "number"],
  ];
  const chart = plot(page, "Each model's estimates beside the lab values", 360);
  const best = rows.toSorted((a, b) => a.metrics.rmse - b.metrics.rmse);
  show(
    card(
      title,
      hint(`${count(shared.actual.length, "row")} that none was tuned on, lowest error first.`),
      table(title, columns, best),
      chart,
    ),
  );
  const x = shared.times.map(position);
  await chart.draw({
    data: [
      ...rows.map((m, index) => line(m.label, x, m.predicted, { ...style(index), width: 1.3 })),
      dots("Lab", x, shared.actual, { size: x.length > 300 ? 3 : 6 }),
    ],
    layout: { xaxis: timeAxis(typeof x[0] === "string"), yaxis: axis(labelled(target, unit)) },
  });
}
