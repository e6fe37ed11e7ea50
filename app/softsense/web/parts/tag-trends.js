// A dataset's chosen tags on one time axis. Dragging zooms, or leaves a period out of training.

import { get, path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, labelled } from "../lib/format.js";
import { field, numberInput, timeInput } from "../lib/forms.js";
import { caption, line, period, plot, timeAxis } from "../lib/plots.js";
import { newest } from "../lib/polling.js";
import { place, position } from "../lib/time.js";
import { button, cardWith, empty, fold, hint, paged, problem, table, toggle } from "../lib/widgets.js";
import { excluded, listExcluded, setExcluded } from "./exclusions.js";

const STRIP = 112;
const CAPTION = 26;
const FINDINGS = { gaps: "Gap", frozen: "Frozen", spikes: "Spike", shutdowns: "Likely shutdown" };

/** A card with a `refresh`, to be called when `shown`, a set of names, has changed. */
export function tagTrends(page, data, shown) {
  const [route, timed] = [path`/datasets/${data.id}`, data.time !== null];
  const whole = timed ? [data.time.start, data.time.end].map(position) : [0, data.rows - 1];
  const [notice, chips, findings] = [h("div"), h("div"), h("div")];
  const ends = ["start", "end"].map((name) => (timed ? timeInput : numberInput)(name));
  let [range, tags, leavingOut] = [null, [], false];

  const draw = () => {
    chart.hidden = !tags.length;
    fill(notice, !tags.length && empty("Tick a tag to see its trend."));
    return tags.length && chart.draw(figure(tags, timed, range ?? whole, excluded(data.id)));
  };
  const load = newest(
    () => {
      const query = { column: [...shown], start: range?.[0], end: range?.[1], points: 1200 };
      return shown.size ? get(`${route}/trend`, query, page.signal) : { columns: [] };
    },
    async ({ columns }) => {
      tags = columns;
      await draw();
      chart.ariaBusy = "false";
    },
  );
  const zoom = (to) => {
    range = to;
    for (const [index, end] of (range ?? whole).entries()) ends[index].value = timed ? end.slice(0, 16) : end;
    chart.ariaBusy = "true";
    return load().catch((error) => fill(notice, problem(error)));
  };
  const leaveOut = ([start, end]) => {
    setExcluded(data.id, [...excluded(data.id), { start, end }]);
    listExcluded(chips, data.id, draw);
    return draw();
  };
  const typed = () => {
    const [start, end] = ends.map(({ value }) => (timed ? value : Number(value)));
    if (ends.some(({ value }) => !value) || start >= end)
      throw new Error("Give a start, and an end after it.");
    return [start, end];
  };
  const chart = plot(page, "Trends of the ticked tags", shown.size * STRIP, (to) =>
    to && leavingOut ? leaveOut(to) : zoom(to),
  );

  const inspect = newest(
    () => (shown.size ? get(`${route}/profile`, { column: [...shown] }, page.signal) : { columns: [] }),
    ({ columns }) => findings.replaceChildren(findingList(columns, timed, zoom, leaveOut)),
  );
  const lookOver = () => suspects.open && inspect().catch((error) => fill(findings, problem(error)));
  const suspects = fold("Gaps, frozen stretches, spikes and shutdowns", findings);
  suspects.addEventListener("toggle", lookOver);

  const mode = toggle(
    "Dragging over a trend",
    ["Drag to zoom", "Drag to leave out"],
    "Drag to zoom",
    (label) => {
      leavingOut = label !== "Drag to zoom";
    },
  );
  const element = cardWith(
    "Trends",
    [timed && mode, button("Show all", () => zoom(null))],
    notice,
    chart,
    listExcluded(chips, data.id, draw),
    h(
      "div.row.bottom",
      field("From", ends[0]),
      field("To", ends[1]),
      button("Zoom", () => zoom(typed())),
      timed && button("Leave out", () => leaveOut(typed())),
    ),
    suspects,
  );
  element.refresh = () => Promise.all([zoom(range), lookOver()]);
  return element;
}

function figure(tags, timed, range, periods) {
  const height = tags.length * (tags.length < 3 ? 2 * STRIP : STRIP);
  const name = (index) => `y${index ? index + 1 : ""}`;
  const layout = {
    height: height + 58,
    margin: { t: 4 },
    showlegend: false,
    hovermode: "x",
    xaxis: timeAxis(timed, { range: [...range], anchor: name(tags.length - 1) }),
    annotations: [],
    shapes: periods.map(({ start, end }) => period(start, end, "", "rgba(31, 42, 54, 0.16)")),
  };
  const data = tags.map((tag, index) => {
    const top = 1 - index / tags.length - CAPTION / height;
    const domain = [Math.max(0, 1 - (index + 1) / tags.length), top];
    layout[name(index).replace("y", "yaxis")] = { domain, fixedrange: true, nticks: 4 };
    layout.annotations.push(caption(labelled(tag.name, tag.unit), top));
    // Where values are few or lie between gaps, a line alone would hide some.
    const lone = tag.values.map(
      (value, at) => value !== null && tag.values[at - 1] == null && tag.values[at + 1] == null,
    );
    const sparse = tag.count < 400;
    const marks = (sparse || lone.includes(true)) && {
      mode: "lines+markers",
      marker: { size: sparse ? 3.5 : lone.map((alone) => 3.5 * alone), opacity: 1, line: { width: 0 } },
    };
    return line(
      tag.name,
      tag.times.map(position),
      tag.values,
      { width: 1 },
      { yaxis: name(index), hoverinfo: "x+y", ...marks },
    );
  });
  return { data, layout };
}

function findingList(profiles, timed, zoom, leaveOut) {
  const found = profiles.flatMap((tag) =>
    Object.entries(FINDINGS).flatMap(([key, kind]) =>
      tag[key].longest.map((stretch) => ({ ...stretch, kind, name: tag.name, among: tag[key].count })),
    ),
  );
  const around = ({ start, end }) => {
    const [first, last] = [start, end].map((edge) => (timed ? Date.parse(edge) : edge));
    const margin = Math.max(last - first, timed ? 3_600_000 : 20);
    return [first - margin, last + margin].map((edge) =>
      timed ? position(new Date(edge)) : Math.max(0, edge),
    );
  };
  const actions = (item) => [
    button("Zoom", () => zoom(around(item)), { class: "quiet" }),
    timed && button("Leave out", () => leaveOut([item.start, item.end].map(position)), { class: "quiet" }),
  ];
  const columns = [
    ["Tag", (item) => item.name, "name"],
    ["Finding", (item) => [item.kind, item.among > 1 && h("small", `one of ${count(item.among)}`)]],
    ["From", (item) => place(item.start)],
    ["To", (item) => place(item.end)],
    [h("span.unseen", "Actions"), actions, "number"],
  ];
  return paged(6, (items) =>
    items.length ? table("Findings", columns, items) : hint("None in the ticked tags."),
  ).show(found);
}
