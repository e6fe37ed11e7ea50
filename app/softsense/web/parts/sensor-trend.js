// A sensor's past as it was served: the estimate with its interval and labs, then the bias and the status.

import { download, get, now } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { labelled } from "../lib/format.js";
import { ALARM, axis, band, CAUTION, dots, INK, line, MUTED, plot, timeAxis } from "../lib/plots.js";
import { newest } from "../lib/polling.js";
import { remember } from "../lib/router.js";
import { wall } from "../lib/time.js";
import { button, cardWith, empty, problem, toggle } from "../lib/widgets.js";
import { withBreaks } from "./reading.js";

const HOUR = 3_600_000;
const SPANS = new Map([
  ["2 h", 2 * HOUR],
  ["24 h", 24 * HOUR],
  ["3 days", 72 * HOUR],
  ["7 days", 168 * HOUR],
  ["30 days", 720 * HOUR],
  ["All", Infinity],
]);

/** A card with a `refresh`. `onLabs` is given the labs of the period shown. */
export function sensorTrend(live, onLabs) {
  const { page, route } = live;
  const age = now() - Date.parse(live.sensor.latest?.time ?? new Date(now()));
  const fitting = [...SPANS.keys()].slice(2).find((label) => SPANS.get(label) > 1.5 * age);
  let span = SPANS.has(page.query.get("span")) ? page.query.get("span") : fitting;
  let zoomed = null;
  const notice = h("div");

  const bounds = () => {
    if (zoomed) return { start: zoomed[0], end: zoomed[1] };
    return span === "All" ? {} : { start: new Date(now() - SPANS.get(span)).toISOString() };
  };
  const load = newest(
    () => get(`${route}/history`, { ...bounds(), points: 1500 }, page.signal),
    async (history) => {
      const first =
        bounds().start ??
        [history.predictions[0]?.time, history.labs[0]?.sampled_at].sort()[0] ??
        now() - HOUR;
      const margin = (now() - new Date(first)) / 100;
      chart.hidden = !history.count && !history.labs.length;
      fill(notice, !history.count && empty("No readings in this period."));
      onLabs(history.labs);
      if (!chart.hidden)
        await chart.draw(figure(history, live.sensor, zoomed ?? [wall(first), wall(now() + margin)]));
    },
  );
  const refresh = () =>
    load().catch((error) => fill(notice, problem(new Error(`The trend is out of date. ${error.message}`))));
  const chart = plot(page, "The estimate with its interval and labs, the bias and the status", 440, (to) => {
    zoomed = to;
    spans.choose(to ? null : span);
    refresh();
  });
  const spans = toggle("Period", [...SPANS.keys()], span, (label) => {
    [span, zoomed] = [label, null];
    remember({ span });
    return refresh();
  });
  const csv = button("CSV", () =>
    download(`${route}/history`, { ...bounds(), format: "csv" }, `${page.id}.csv`),
  );
  // Drawing anew under the pointer would break off a drag.
  const dragging = () => document.querySelector(".dragcover");
  return Object.assign(cardWith("Trend", [spans, csv], notice, chart), {
    refresh: () => dragging() || refresh(),
  });
}

function figure(history, { target, unit }, range) {
  const served = withBreaks(history);
  const x = served.map(({ time }) => wall(time));
  const each = (key) => served.map((prediction) => prediction[key] ?? null);
  const labs = (name, accepted, style) => {
    const some = history.labs.filter((lab) => lab.accepted === accepted);
    return dots(
      name,
      some.map((lab) => wall(lab.sampled_at)),
      some.map((lab) => lab.value),
      style,
    );
  };
  const flags = (name, status, style) => {
    const times = x.filter((_, index) => served[index].status === status);
    return dots(
      name,
      times,
      times.map(() => 0),
      { size: 8, ...style },
      { yaxis: "y3", hoverinfo: "x+name" },
    );
  };
  const strip = { showlegend: false, hoverinfo: "skip", yaxis: "y3" };

  return {
    data: [
      band("95% interval", x, each("lower"), each("upper")),
      line("Estimate", x, each("value"), {}, { mode: served.length < 60 ? "lines+markers" : "lines" }),
      each("challenger").some((value) => value !== null) &&
        line("Challenger", x, each("challenger"), { color: MUTED, dash: "dot" }),
      labs("Lab", true, { symbol: "diamond", size: 10, color: "#fff", line: { color: INK, width: 1.8 } }),
      labs("Lab held back", false, { symbol: "x", size: 10, color: CAUTION }),
      line(
        "Bias",
        x,
        served.map(({ value, raw }) => (value == null ? null : Number((value - raw).toPrecision(6)))),
        { shape: "hv" },
        { yaxis: "y2", showlegend: false },
      ),
      line(
        "Good",
        x,
        served.map(({ status }) => (status === "good" ? 0 : null)),
        { color: "#c9d0d7", width: 6 },
        strip,
      ),
      flags("Uncertain", "uncertain", { symbol: "triangle-up", color: CAUTION }),
      flags("Bad", "bad", { symbol: "square", color: ALARM }),
    ].filter(Boolean),
    layout: {
      showlegend: true,
      hovermode: "x",
      margin: { l: 64 },
      xaxis: timeAxis(true, { range: [...range], anchor: "y3" }),
      yaxis: axis(labelled(target, unit), { domain: [0.31, 1], fixedrange: true }),
      yaxis2: axis(labelled("Bias", unit), {
        domain: [0.1, 0.26],
        fixedrange: true,
        nticks: 4,
        rangemode: "tozero",
      }),
      yaxis3: {
        domain: [0, 0.06],
        range: [-1, 1],
        fixedrange: true,
        showgrid: false,
        tickvals: [0],
        ticktext: ["Status "],
      },
    },
  };
}
