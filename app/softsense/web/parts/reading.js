// A sensor's latest value. One that is bad, stale or cut off from the server has no number.

import { now } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { decimalsOf, duration, fixed, NONE, withUnit } from "../lib/format.js";
import { when } from "../lib/time.js";

export const REFRESH = 3000;

export function stateOf({ latest }) {
  const stale = latest?.status === "bad" && latest.reasons.some(({ code, tag }) => code === "stale" && !tag);
  return stale ? "stale" : (latest?.status ?? "no_readings");
}

export function reading(sensor, lost) {
  const { latest, unit } = sensor;
  const state = lost ? "no_connection" : stateOf(sensor);
  // The health says the same, and more.
  const doubts = (latest?.reasons ?? []).filter(
    ({ code }) => code !== "retrain" || sensor.health.state !== "retrain",
  );
  const current = state === "good" || state === "uncertain" ? latest : null;
  return {
    state,
    ...estimate(current, unit),
    age: latest && !lost ? duration(Math.max(0, Math.round((now() - Date.parse(latest.time)) / 1000))) : NONE,
    reasons: lost ? [] : [...doubts, ...sensor.health.reasons].map(({ message }) => message),
  };
}

export function estimate(prediction, unit) {
  if (prediction?.value == null) return { value: h("span.value.none", NONE), interval: NONE };
  const digits = (value) => fixed(value, decimalsOf(prediction));
  return {
    value: h("span.value", digits(prediction.value), unit && h("small", ` ${unit}`)),
    interval: withUnit(`${digits(prediction.lower)} to ${digits(prediction.upper)}`, unit),
  };
}

export const lostNotice = (error, heard) =>
  h(
    "p.notice.alarm",
    { role: "alert" },
    `${error.message} Values are withheld. The last answer came at ${when(heard)}.`,
  );

/** Served predictions with a null wherever readings stopped, so that no line is drawn over a silence. */
export function withBreaks({ predictions, count }) {
  const times = predictions.map(({ time }) => Date.parse(time));
  const gaps = times.slice(1).map((time, index) => time - times[index]);
  // Thinning keeps points from every slice of time that has any, and a slice has three at most.
  const thinned = count > times.length ? (7 * (times.at(-1) - times[0])) / times.length : 0;
  const longest = Math.max(5 * gaps.toSorted((a, b) => a - b)[gaps.length >> 1], thinned);
  return predictions.flatMap((prediction, index) =>
    gaps[index] > longest ? [prediction, { time: prediction.time, value: null }] : [prediction],
  );
}
