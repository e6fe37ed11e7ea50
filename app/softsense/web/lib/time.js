// Every time is shown in the server's zone, in which the server also reads a time that has no offset.

const DAY = 86_400_000;
const offsets = new Map();
let clock;

export let zone;

export function setZone(name) {
  zone = name;
  clock = new Intl.DateTimeFormat("en-US", { timeZone: name, timeZoneName: "longOffset" });
  offsets.clear();
}

function offsetAt(instant) {
  if (!offsets.has(instant)) {
    const [, sign, hours = 0, minutes = 0] = /GMT(?:(.)(\d\d):(\d\d))?/.exec(clock.format(instant));
    offsets.set(instant, (sign === "+" ? 60_000 : -60_000) * (hours * 60 + Number(minutes)));
  }
  return offsets.get(instant);
}

/** What the plant's clocks showed, as 2026-03-01T08:00:00. Looking an offset up is slow, so it is done by the day. */
export function wall(time) {
  const instant = new Date(time).getTime();
  const day = Math.floor(instant / DAY) * DAY;
  const offset = offsetAt(offsetAt(day) === offsetAt(day + DAY) ? day : instant);
  return new Date(instant + offset).toISOString().slice(0, 19);
}

export const spell = (wallTime) => wallTime.slice(0, 16).replace("T", " ");

export const when = (time) => (time ? spell(wall(time)) : "–");

/** A place on an axis: a time, or in data without times a row number. */
export const position = (place) => (typeof place === "number" ? place : wall(place));

export const place = (where) => (typeof where === "number" ? `row ${where}` : when(where));
