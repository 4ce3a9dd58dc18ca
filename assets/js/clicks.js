/** Clicks in a chart or a grid, as edits. Dash calls these, for the pages that list them. */

import { perform } from "./acting.js";
import { readProperty, setProperty } from "./dom.js";

/** @typedef {{points: {x: number, y: number, customdata?: number}[]} | null} Click */

/** @param {Click} click @param {string} source */
export function mapSpot(click, source) {
  if (!click) return;
  setProperty(source, null); // or else a second click on the same spot would pass unnoticed
  const [{ x, y, customdata: row }] = click.points;
  const plane = readProperty("ru-plane.data");
  if (row !== undefined) perform({ operation: "case.choose_row", topic: "case", arguments: { value: row } });
  else if (plane) {
    const spot = [x, y].map((value, place) => [plane.features[place], value]);
    perform({ operation: "reliability.move_case", topic: "case", arguments: { shown: plane.shown, spot } });
  }
}

/** @param {{rowId: string} | null} cell */
export function listedCase(cell) {
  if (cell) perform({ operation: "reliability.choose_listed", topic: "case", arguments: { row: Number(cell.rowId) } });
}

/** @param {Click} click @param {string} source */
export function historyPoint(click, source) {
  if (!click) return;
  setProperty(source, null);
  perform({ operation: "subsets.go_to", topic: "subset", arguments: { move: click.points[0].customdata } });
}

/** @param {Click} click @param {string} source */
export function ruleCount(click, source) {
  if (!click) return;
  setProperty(source, null);
  const value = String(click.points[0].x);
  perform({ operation: "rules.change", topic: "page", arguments: { name: "n_rules", value } });
}
