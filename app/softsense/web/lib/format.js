// Numbers and names as an engineer would write them.

export const NONE = "–";

const minus = (text) => text.replace(/^-(?=[0.,]*$)/, "").replace("-", "−");
const formats = new Map();

export function fixed(value, decimals) {
  if (value == null) return NONE;
  if (Math.abs(value) >= 1e9 || decimals > 7) return minus(value.toExponential(3));
  if (!formats.has(decimals)) {
    const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
    formats.set(decimals, new Intl.NumberFormat("en-US", digits));
  }
  return minus(formats.get(decimals).format(value));
}

/** The decimals that give a number of this size so many significant digits. */
export const decimalsFor = (size, digits) =>
  size ? Math.max(0, digits - 1 - Math.floor(Math.log10(Math.abs(size)))) : 0;

export const number = (value, digits = 3) => fixed(value, decimalsFor(value, digits));

export const signed = (value, decimals = decimalsFor(value, 3)) =>
  fixed(value, decimals).replace(/^(?=\d.*[1-9]|[1-9])/, "+");

/** An estimate gets the digits that its interval warrants. */
export const decimalsOf = ({ value, lower, upper }) =>
  upper > lower
    ? Math.min(decimalsFor((upper - lower) / 2, 2), decimalsFor(value, 6))
    : decimalsFor(value, 4);

export const withUnit = (text, unit) => (unit && text !== NONE ? `${text}\u00a0${unit}` : text);

export const quantity = (value, unit, digits) => withUnit(number(value, digits), unit);

export const labelled = (name, unit) => (unit ? `${name} (${unit})` : name);

export const count = (n, noun) => `${fixed(n, 0)}${noun ? ` ${noun}${n === 1 ? "" : "s"}` : ""}`;

export const percent = (share) => (share == null ? NONE : `${fixed(100 * share, 0)}%`);

export function duration(seconds) {
  if (seconds == null) return NONE;
  if (seconds > 0 && seconds < 1) return withUnit(number(seconds * 1000, 2), "ms");
  if (seconds < 100) return withUnit(fixed(seconds, seconds < 10 && seconds % 1 ? 1 : 0), "s");
  if (seconds < 7200) return withUnit(fixed(seconds / 60, 0), "min");
  return seconds < 172_800
    ? withUnit(fixed(seconds / 3600, seconds < 36_000 ? 1 : 0), "h")
    : count(Math.round(seconds / 86_400), "day");
}

/** `not_usable` as `Not usable`. */
export const words = (code) =>
  code[0].toUpperCase() + code.slice(1).replaceAll("_", " ").replace("rmse", "RMSE");

/** The end of an id is its random part. */
export const shortId = (id) => id.slice(-6);
