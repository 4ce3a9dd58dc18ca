import { deepEqual, equal } from "node:assert/strict";
import { test } from "node:test";
import { makeAxis } from "../../assets/js/axis.js";
import { selectionWords } from "../../assets/js/selection-words.js";
import * as S from "../../assets/js/selection.js";

const axes = {
  n: makeAxis({ key: "n", name: "dose" }, Float64Array.of(1, 2, 3, 4, 5, NaN)),
  c: makeAxis({ key: "c", name: "ward", levels: ["A", "B"] }, Uint8Array.of(0, 1, 0, 1, 0, 1)),
};
const axisOf = (key) => axes[key];
const rows = (steps) => [...S.rowsOf(S.selectedRows(steps, 6, axisOf))];
const brush = (steps, mode, key, low, high, beside = false) =>
  S.withBrush(steps, mode, key, { ranges: [[low, high]], missing: false }, beside);

test("brushes on different axes narrow, and on one axis replace or join", () => {
  const first = brush([], "replace", "n", 1, 3);
  deepEqual(rows(brush(first, "replace", "c", 0, 0)), [0, 2]);
  deepEqual(rows(brush(first, "replace", "n", 5, 5)), [4]);
  deepEqual(rows(brush(first, "replace", "n", 5, 5, true)), [0, 1, 2, 4]);
});

test("add, subtract and invert apply in order", () => {
  const added = brush(brush([], "replace", "n", 1, 1), "add", "c", 1, 1);
  deepEqual(rows(added), [0, 1, 3, 5]);
  const taken = S.withRows(added, "subtract", S.maskOf([3], 6), "row 3");
  deepEqual(rows(S.inverted(taken)), [2, 3, 4]);
  deepEqual(S.inverted(S.inverted(taken)), taken);
  equal(selectionWords(S.inverted(taken), axisOf), "all except (dose is 1; plus ward is B; minus row 3)");
});

test("subtracting from no selection starts from every row", () => {
  deepEqual(rows(brush([], "subtract", "n", 2, 5)), [0, 5]);
});

test("missing is selected by its mark alone", () => {
  deepEqual(rows(brush([], "replace", "n", -1e300, 1e300)), [0, 1, 2, 3, 4]);
  const missing = S.toggleMissing(brush([], "replace", "n", 4, 5), "replace", "n");
  deepEqual(rows(missing), [3, 4, 5]);
  equal(selectionWords(missing, axisOf), "dose is at least 4 or missing");
  deepEqual(rows(S.toggleMissing(missing, "replace", "n")), [3, 4]);
});

test("removing the last range leaves no selection", () => {
  const steps = S.inverted(brush([], "replace", "n", 1, 2));
  deepEqual(S.withRange(steps, S.rangesOn(steps, "n")[0].place, null), []);
});

test("rows survive packing at any length", () => {
  for (const size of [1, 7, 8, 9, 1001]) {
    const mask = new Uint8Array(size).map((_, row) => +(row % 3 === 0));
    deepEqual(S.unpackRows(S.packRows(mask), size), mask);
  }
});
