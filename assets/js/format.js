/** Numbers and values as text. */

/** @param {number} count */
export const grouped = (count) => count.toLocaleString("en-US");

/** @param {number} count @param {string} noun */
export const counted = (count, noun, plural = `${noun}s`) => `${grouped(count)} ${count === 1 ? noun : plural}`;

/** A computed value, to three digits. Four digits are not grouped, since they may be a year. @param {number} value */
export const rough = (value) =>
  Math.abs(value) >= 10_000
    ? grouped(Math.round(value))
    : String(Math.abs(value) >= 1000 ? Math.round(value) : +value.toPrecision(3));

/** @param {import("./types.js").Axis} axis @param {number} value */
export function valueText(axis, value) {
  if (Number.isNaN(value)) return "missing";
  if (axis.levels) return axis.levels[value];
  if (axis.flag) return value ? "yes" : "no";
  return axis.computed ? rough(value) : String(value);
}
