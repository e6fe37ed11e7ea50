// One sensor, live: its value and trend, its labs and bias, and its versions.

import { get, now, openapi, path, send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { labelled, NONE, shortId } from "../lib/format.js";
import { dialog, guarded, schemaFields } from "../lib/forms.js";
import { newest, poll } from "../lib/polling.js";
import { go, linkTo } from "../lib/router.js";
import { when } from "../lib/time.js";
import { badge, bullets, button, facts, heading, severity } from "../lib/widgets.js";
import { biasCard, biasText } from "../parts/bias.js";
import { curlCard } from "../parts/curl.js";
import { labCard } from "../parts/labs.js";
import { lostNotice, REFRESH, reading } from "../parts/reading.js";
import { sensorTrend } from "../parts/sensor-trend.js";
import { changeCard, versionCard } from "../parts/versions.js";

export async function sensor(page) {
  const route = path`/sensors/${page.id}`;
  // What the parts share. `act` sends a change, and then shows its effect everywhere.
  const live = { page, route, sensor: await get(route) };
  const [about, notice, panel] = [h("span"), h("div"), h("section.card.faceplate")];
  let [heard, lost] = [now(), null];

  const draw = () => {
    const { target, unit, version, model_id } = live.sensor;
    fill(
      about,
      `${labelled(target, unit)} · version ${version} · `,
      linkTo(["models", model_id], `model ${shortId(model_id)}`),
    );
    fill(notice, lost && lostNotice(lost, heard));
    faceplate(panel, live.sensor, lost);
    bias.draw();
    versions.draw();
    curl.draw();
  };
  const refresh = newest(
    (signal) => get(route, {}, signal),
    (fresh) => {
      [live.sensor, heard, lost] = [fresh, now(), null];
      draw();
    },
  );
  const refreshPast = () => Promise.all([trend.refresh(), changes.refresh()]);
  live.changed = () => Promise.all([refresh(), refreshPast()]);
  live.act = async (method, ending, body) => {
    const answer = await send(method, route + ending, body);
    await live.changed();
    return answer;
  };
  const [labs, bias, versions, curl, changes] = [labCard, biasCard, versionCard, curlCard, changeCard].map(
    (make) => make(live),
  );
  const trend = sensorTrend(live, labs.draw);
  const remove = async () => {
    await send("DELETE", route);
    go(["sensors"]);
  };

  page.show(
    page.id,
    heading(
      page.id,
      about,
      guarded(
        "Delete",
        `Delete ${page.id}?`,
        "Plant systems that call it get an error from then on. Its readings, labs and log are lost.",
        remove,
      ),
      button("Settings", () => settings(live)),
    ),
    notice,
    panel,
    trend,
    h("div.columns.wide-left", h("div.stack", labs, curl), h("div.stack", bias, versions, changes)),
  );
  draw();
  poll(page, REFRESH, refresh, (error) => {
    lost = error;
    draw();
  });
  // A failure shows in the trend's own card.
  poll(page, 3 * REFRESH, refreshPast, () => {});
  await refreshPast();
}

function faceplate(panel, sensor, lost) {
  const { state, value, interval, age, reasons } = reading(sensor, lost);
  panel.className = `card faceplate ${severity(state)}`;
  fill(
    panel,
    h("div.estimate", h("span.hint", "Estimate"), value, h("span.hint", `95% interval: ${interval}`)),
    facts([
      ["Status", badge(state)],
      ["Age", age, sensor.latest && when(sensor.latest.time)],
      ["Health", lost ? NONE : badge(sensor.health.state)],
      ["Bias", lost ? NONE : biasText(sensor), sensor.bias_frozen && "frozen"],
      ["Last lab compared", when(sensor.last_lab_at)],
    ]),
    bullets(
      state === "no_readings"
        ? ["No reading has come yet. The curl line below shows how to send one.", ...reasons]
        : reasons,
    ),
  );
}

async function settings(live) {
  const { tag_map, ...properties } = (await openapi()).components.schemas.SensorOptions.properties;
  const fields = schemaFields(
    { ...properties, retention_days: { ...properties.retention_days, default: "Keep all" } },
    live.sensor.settings,
  );
  const defaults = Object.fromEntries(Object.keys(properties).map((name) => [name, null]));
  dialog("Sensor settings", "Save", () => live.act("PATCH", "", { ...defaults, ...fields.read() }), fields);
}
