/** Numbers and values as text. */

/** @param {number} count */
export const grouped = (count) => count.toLocaleString("en-US");

/** @param {number} count @param {string} noun */
export const counted = (count, noun, plural = `${noun}s`) => `${grouped(count)} ${count === 1 ? noun : plural}`;

/** A computed value, to three digits. @param {number} value */
export const rough = (value) => (Math.abs(value) >= 1000 ? grouped(Math.round(value)) : String(+value.toPrecision(3)));

/** @param {import("./types.js").Axis} axis @param {number} value */
export function valueText(axis, value) {
  if (Number.isNaN(value)) return "missing";
  if (axis.levels) return axis.levels[value];
  return axis.computed ? rough(value) : String(value);
}
