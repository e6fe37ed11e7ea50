// What is told of a model, the same on its page and in its report for change approval.

import { h } from "../lib/dom.js";
import {
  count,
  decimalsFor,
  duration,
  fixed,
  labelled,
  NONE,
  number,
  percent,
  quantity,
  signed,
  withUnit,
  words,
} from "../lib/format.js";
import { axis, band, dots, INK, line, MUTED, period, timeAxis } from "../lib/plots.js";
import { place, position } from "../lib/time.js";
import { badge, bullets, card, facts, hint, prose, severity, table } from "../lib/widgets.js";

const CURVES = 8;
const CANDIDATES = 5;
const DOTS = 2500;
const WORST_DOTS = 100;
const VERDICTS = {
  usable: "It holds up on rows that it had not seen.",
  weak: "Read why before you rely on it.",
  not_usable: "Do not run the plant on it.",
};

/**
 * The sections, in order. `draw(label, figure, share, height)` gives the element for a figure that takes this share
 * of the width, and `list(items, make)` that for a long list.
 */
export function modelSheet(model, report, draw, list) {
  const curves = report.response_curves.slice(0, CURVES);
  const inputs = model.inputs.toSorted((a, b) => b.importance - a.importance);
  return {
    verdict: verdict(model),
    fit: [
      card(
        "Estimates and lab values",
        draw(
          "Estimates and lab values over time, with the test period marked",
          overTime(model, report),
          1,
          340,
        ),
      ),
      h(
        "div.columns",
        card("Parity", draw("Estimates against lab values", parity(model, report), 1 / 2, 320)),
        card("Residuals", draw("Lab minus estimate over time", residuals(model, report), 1 / 2, 320)),
      ),
    ],
    inputs: card(
      "Gains and delays",
      hint(
        `A gain is the change in ${model.target} for one unit of the tag, the others held. Check each sign against what you know of the unit.`,
      ),
      list(inputs, (items) => inputTable(model, items)),
    ),
    curves: card(
      "Response curves",
      hint(
        `${labelled(model.target, model.unit)} as one tag moves over its training range${inputs.length > CURVES ? `, for the ${CURVES} that matter most` : ""}.`,
      ),
      h(
        "div.curves",
        curves.map((curve) => draw(`Response to ${curve.name}`, response(model, curve, curves), 1 / 4, 180)),
      ),
    ),
    record: record(model, report, list),
  };
}

function verdict({ verdict: { grade, reasons, baselines }, metrics: { test }, unit, replay, test_coverage }) {
  return h(
    `section.card.verdict.${severity(grade)}`,
    h("h2", badge(grade), VERDICTS[grade]),
    reasons.map((reason) => h("p", reason)),
    facts([
      ["Test RMSE", quantity(test.rmse, unit), `on ${count(test.rows, "row")}`],
      ["Test R²", number(test.r2)],
      ["Within the 95% interval", percent(test_coverage), "of test rows"],
      replay && [
        "RMSE with lab feedback",
        quantity(replay.rmse_with_feedback, unit),
        `${count(replay.labs, "lab")}, at a gain of ${replay.gain}`,
      ],
      baselines.linear !== null && ["A plain linear model", quantity(baselines.linear, unit), "test RMSE"],
      baselines.last_result !== null && [
        "Holding the last lab",
        quantity(baselines.last_result, unit),
        "test RMSE",
      ],
    ]),
  );
}

const isTimed = ({ train }) => typeof train.times[0] === "string";

/** One trace for the training rows, and one for the test rows. */
function byPart({ train, test }, x, y, names = ["Training", "Test"]) {
  const size = train.times.length > 1500 ? 3 : 6;
  const trace = (name, part, style) => {
    const kept = worthDrawing(part);
    const some = (values) => values.filter((_, row) => kept[row]);
    return dots(name, some(x(part)), some(y(part)), { size, ...style }, { cliponaxis: false });
  };
  return [
    trace(names[0], train, { color: MUTED, symbol: "circle-open" }),
    trace(names[1], test, { color: INK }),
  ];
}

/** Past a few thousand, dots are slow and only cover each other. The worst misses always stay. */
function worthDrawing({ actual, predicted }) {
  const misses = actual.map((value, row) => Math.abs(value - predicted[row]));
  const large = misses.toSorted((a, b) => b - a)[WORST_DOTS];
  return misses.map((miss, row) => row % Math.ceil(misses.length / DOTS) === 0 || miss > large);
}

const along = (part) => part.times.map(position);

/** Nothing if the test rows were drawn at random from among the others. */
function testPeriod({ train, test }) {
  const order = (time) => new Date(time).getTime();
  const apart = order(test.times[0]) >= order(train.times.at(-1));
  return apart ? [period(position(test.times[0]), position(test.times.at(-1)), "Test period")] : [];
}

function overTime(model, report) {
  const rows = [report.train, report.test]
    .flatMap((part) =>
      part.times.map((time, at) => [
        new Date(time).getTime(),
        position(time),
        part.predicted[at],
        part.lower[at],
        part.upper[at],
      ]),
    )
    .sort((a, b) => a[0] - b[0]);
  const [x, predicted, lower, upper] = [1, 2, 3, 4].map((column) => rows.map((row) => row[column]));
  return {
    data: [
      band("95% interval", x, lower, upper),
      line("Estimate", x, predicted, { width: 1.2 }),
      ...byPart(report, along, (part) => part.actual, ["Lab, training", "Lab, test"]),
    ],
    layout: {
      xaxis: timeAxis(isTimed(report), { range: [x[0], x.at(-1)] }),
      yaxis: axis(labelled(model.target, model.unit)),
      shapes: testPeriod(report),
    },
  };
}

function parity({ unit }, report) {
  const values = [...report.train.actual, ...report.test.actual].sort((a, b) => a - b);
  const ends = [values[0], values.at(-1)];
  return {
    data: [
      line("Perfect", ends, ends, { color: MUTED, width: 1 }, { showlegend: false, hoverinfo: "skip" }),
      ...byPart(
        report,
        (part) => part.actual,
        (part) => part.predicted,
      ),
    ],
    layout: { xaxis: axis(labelled("Lab", unit)), yaxis: axis(labelled("Estimate", unit)) },
  };
}

function residuals({ unit }, report) {
  return {
    data: byPart(report, along, (part) => part.actual.map((value, at) => value - part.predicted[at])),
    layout: {
      xaxis: timeAxis(isTimed(report)),
      yaxis: axis(labelled("Lab − estimate", unit), { zeroline: true, zerolinecolor: MUTED }),
      shapes: testPeriod(report),
    },
  };
}

/** All on one scale, so that a steep curve is a strong effect. */
function response(model, curve, curves) {
  const estimates = curves.flatMap((other) => other.estimates);
  const [low, high] = [Math.min(...estimates), Math.max(...estimates)];
  const { unit } = model.inputs.find(({ name }) => name === curve.name);
  return {
    data: [line(curve.name, curve.values, curve.estimates, { width: 2 }, { hoverinfo: "x+y" })],
    layout: {
      margin: { l: 40, r: 10, t: 6, b: 44 },
      dragmode: false,
      xaxis: axis(labelled(curve.name, unit), { nticks: 5 }),
      yaxis: { range: [low - 0.05 * (high - low), high + 0.05 * (high - low)], nticks: 5 },
    },
  };
}

function inputTable(model, inputs) {
  const span = (tag, key) => {
    const [rows, seconds] = [tag[`${key}_rows`], tag[`${key}_seconds`]];
    if (!rows) return NONE;
    return seconds === null ? `${number(rows, 2)} rows` : duration(seconds);
  };
  const per = (tag) => (model.unit || tag.unit) && `${model.unit ?? ""} per ${tag.unit ?? "unit"}`.trim();
  const range = ({ min, max, unit }) =>
    withUnit([min, max].map((end) => fixed(end, decimalsFor(max - min, 3))).join(" to "), unit);
  const share = ({ name, importance }) => [
    h("progress", { value: importance, "aria-label": `Importance of ${name}` }),
    percent(importance),
  ];
  const columns = [
    ["Tag", (tag) => tag.name, "name"],
    ["Importance", share, "share"],
    ["Gain", (tag) => [signed(tag.gain), per(tag) && h("span.unit", ` ${per(tag)}`)]],
    model.history_rows > 0 && ["Dead time", (tag) => span(tag, "delay"), "number"],
    model.history_rows > 0 && ["Lag", (tag) => span(tag, "lag"), "number"],
    ["Training range", range, "number"],
  ];
  return table("Gains and delays", columns, inputs);
}

function record(model, report, list) {
  const { unit } = model;
  const parts = Object.entries({ ...model.metrics, cross_validation: model.cross_validation }).filter(
    ([, part]) => part?.rows,
  );
  const errors = [
    ["Rows", ([name]) => ({ train: "Training", cross_validation: "Cross-validation" })[name] ?? words(name)],
    ["Count", ([, part]) => count(part.rows), "number"],
    ["RMSE", ([, part]) => quantity(part.rmse, unit), "number"],
    ["MAE", ([, part]) => quantity(part.mae, unit), "number"],
    ["R²", ([, part]) => number(part.r2), "number"],
  ];
  const candidates = [
    [
      "Candidate",
      (trial) => [
        trial.chosen ? h("strong", `${trial.kind} (chosen)`) : trial.kind,
        h("small", trial.setting),
      ],
      "name",
    ],
    ["Inputs", (trial) => count(trial.inputs), "number"],
    ["Held-out RMSE", (trial) => quantity(trial.rmse, unit), "number"],
  ];
  const best = report.candidates
    .toSorted((a, b) => a.rmse - b.rmse)
    .filter((trial, rank) => rank < CANDIDATES || trial.chosen);
  const distrusted = [
    ["Row", (row) => place(row.time)],
    ["Lab", (row) => quantity(row.actual, unit, 4), "number"],
    ["Why", (row) => row.reason, "name"],
  ];
  const remarks = [
    model.refit && "After testing, it was fitted again on all rows. Every figure here is from before that.",
    model.history_rows > 0 &&
      `An estimate needs the ${model.sample_seconds ? duration(model.history_rows * model.sample_seconds) : count(model.history_rows, "row")} before it.`,
    ...model.filters.map((filter) => ["It holds only while ", h("code", filter), "."]),
    ...Object.entries(model.formulas).map(([name, formula]) => h("code", `${name} = ${formula}`)),
    ...model.notes.map(({ message }) => prose(message)),
  ].filter(Boolean);
  return [
    h(
      "div.columns",
      card("Errors", table("Errors", errors, parts), list(remarks, bullets)),
      best.length > 0 &&
        card(
          `The best of ${count(report.candidates.length, "candidate")} tried`,
          table("Candidates", candidates, best),
        ),
    ),
    model.equation && card("Equation", h("pre", model.equation)),
    report.distrusted.length > 0 &&
      card(
        "Rows left out as wrong",
        list(report.distrusted, (items) => table("Rows left out", distrusted, items)),
      ),
  ];
}
