// Home: every sensor, problems first.

import { all, get, now, path } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { count, NONE } from "../lib/format.js";
import { poll } from "../lib/polling.js";
import { buttonTo, linkTo, reload } from "../lib/router.js";
import { badge, card, heading, hint, paged, row, severity, table } from "../lib/widgets.js";
import { lostNotice, REFRESH, reading, stateOf, withBreaks } from "../parts/reading.js";
import { simulateButton, uploadDataset } from "../parts/upload.js";

const PAGE = 50;
const DAY = 86_400_000;
const TREND_REFRESH = 60_000;
const NAMES = new Intl.Collator("en", { numeric: true });
const WEIGHT = { alarm: 3, caution: 1, normal: 0 };

export async function sensors(page) {
  let list = await all("/sensors");
  if (!list.length) return welcome(page);
  const [summary, notice, trends] = [h("span"), h("div"), new Map()];
  let [heard, lost, shown] = [now(), null, []];
  const columns = [
    [
      "Sensor",
      (s) => [
        h("strong", linkTo(["sensors", s.name], s.name)),
        h("small", `${s.target} · version ${s.version}`),
      ],
      "name",
    ],
    ["Estimate", (s) => s.value, "number"],
    ["95% interval", (s) => s.interval, "number"],
    ["Status", (s) => [badge(s.state), s.reasons.length > 0 && h("small.reason", s.reasons[0])]],
    ["Age", (s) => s.age, "number"],
    ["Health", (s) => (lost ? NONE : badge(s.health.state))],
    ["Last 24 h", (s) => (lost ? NONE : sparkline(trends.get(s.name)?.points))],
  ];
  const body = paged(PAGE, (sensors) => {
    shown = sensors;
    const rows = sensors.map((sensor) => ({ ...sensor, ...reading(sensor, lost) }));
    return table("Sensors", columns, rows);
  });

  const draw = () => {
    const troubled = list.filter(trouble).length;
    const state = troubled
      ? `${count(troubled)} ${troubled === 1 ? "needs" : "need"} attention`
      : "all normal";
    fill(summary, `${count(list.length, "sensor")} · ${lost ? "state unknown" : state}`);
    fill(notice, lost && lostNotice(lost, heard));
    body.show(list.sort((a, b) => trouble(b) - trouble(a) || NAMES.compare(a.name, b.name)));
  };
  const refresh = async (signal) => {
    [list, heard, lost] = [await all("/sensors", signal), now(), null];
    draw();
  };
  const loadTrends = async () => {
    for (const { name } of shown) {
      if (now() - trends.get(name)?.asked < TREND_REFRESH) continue;
      const [start, end] = [now() - DAY, now()].map((time) => new Date(time).toISOString());
      const history = await get(
        path`/sensors/${name}/history`,
        { start, end, points: 120 },
        page.signal,
      ).catch(() => null);
      trends.set(name, { asked: now(), points: history && withBreaks(history) });
    }
    draw();
  };

  page.show(
    "Sensors",
    heading("Sensors", summary, buttonTo(["train"], "Train a model")),
    notice,
    h("section.card.flush", body),
  );
  draw();
  poll(page, REFRESH, refresh, (error) => {
    lost = error;
    draw();
  });
  poll(page, REFRESH, loadTrends, () => {});
  await loadTrends();
}

const trouble = (sensor) => 2 * WEIGHT[severity(stateOf(sensor))] + WEIGHT[severity(sensor.health.state)];

function sparkline(points) {
  const values = (points ?? []).map(({ value }) => value).filter((value) => value != null);
  if (!values.length) return NONE;
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const steps = points.map(({ time, value }, index) => {
    if (value == null) return "";
    const x = 158 - (156 * (now() - Date.parse(time))) / DAY;
    const y = 32 - 28 * (high > low ? (value - low) / (high - low) : 0.5);
    return `${points[index - 1]?.value == null ? "M" : "L"}${x.toFixed(1)} ${y.toFixed(1)}h0`;
  });
  const attributes = { viewBox: "0 0 160 36", role: "img", "aria-label": "Trend of the last 24 hours" };
  return h("svg.spark", attributes, h("path", { d: steps.join("") }));
}

function welcome(page) {
  const step = (title, text) => h("li", h("strong", title), h("span", text));
  page.show(
    "Sensors",
    heading(
      "No sensors yet",
      "A soft sensor estimates a lab quality, minute by minute, from the tags that you already measure.",
    ),
    h(
      "div.columns",
      card("Start from your data", uploadDataset(page)),
      card(
        "Or try it first",
        h(
          "p",
          "A simulated gasoline stabiliser: two months of eight tags, every minute, and a vapour pressure lab each shift.",
        ),
        hint("This stores the tags and the labs as two datasets, and takes you on to training."),
        row(simulateButton()),
      ),
    ),
    h(
      "ol.steps",
      step("Upload", "A historian export, and a lab file if the labs are apart."),
      step("Train", "Pick the target. Inputs, delays and the model are chosen for you."),
      step("Judge", "Read the verdict, and check the gains against what you know."),
      step("Deploy", "Plant systems send readings, and labs keep the estimate true."),
    ),
  );
  const arrived = async (signal) => {
    const busy = document.querySelector(".upload progress, .upload details");
    if (!busy && (await get("/sensors", { limit: 1 }, signal)).items.length) reload();
  };
  poll(page, REFRESH, arrived, () => {});
}
