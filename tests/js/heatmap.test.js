import { deepEqual, equal } from "node:assert/strict";
import { test } from "node:test";
import { bandOfRows, bandStart, bandValues, findAreas, orderBy } from "../../assets/js/heatmap/order.js";

const upTo = (count) => new Uint32Array(count).map((_, row) => row);
const areas = (values, classes) => findAreas(orderBy(upTo(values.length), values), values, classes).map(Object.values);

test("rows run from high to low, with missing last", () => {
  deepEqual([...orderBy(upTo(4), [2, NaN, 5, 2])], [2, 0, 3, 1]);
});

test("two pure areas lie either side of the overlap", () => {
  deepEqual(areas([6, 5, 4, 3, 2, 1, NaN], [1, 1, 0, 1, 0, 0, 1]), [
    [0, 2, 1],
    [2, 4, null],
    [4, 6, 0],
  ]);
});

test("equal values are never split, and separate classes have no overlap", () => {
  deepEqual(areas([3, 2, 2, 1], [1, 1, 0, 0]), [
    [0, 1, 1],
    [1, 3, null],
    [3, 4, 0],
  ]);
  deepEqual(areas([3, 2, 1], [2, 1, 0]), [
    [0, 1, 2],
    [1, 2, 1],
    [2, 3, 0],
  ]);
});

test("a band's rows are those that a drag on it selects", () => {
  const [size, bands] = [1003, 37];
  bandOfRows(upTo(size), bands).forEach((band, place) =>
    equal(bandStart(band, bands, size) <= place && place < bandStart(band + 1, bands, size), true),
  );
});

test("a band shows its mean, or its commonest category, and missing is never 0", () => {
  const bandOf = Uint16Array.of(0, 0, 0, 1);
  deepEqual([...bandValues({ values: [1, NaN, 4, NaN] }, bandOf, 2)], [2.5, NaN]);
  deepEqual([...bandValues({ values: [2, 0, 2, NaN], levels: [..."abc"] }, bandOf, 2)], [2, NaN]);
});
