import { deepEqual, equal, ok } from "node:assert/strict";
import { test } from "node:test";
import { makeAxis } from "../../assets/js/axis.js";
import { countCells, paintCells, thinned } from "../../assets/js/parcoords/density.js";
import { AxisScale, MISSING_AT, nearestLine, reordered } from "../../assets/js/parcoords/geometry.js";

const scale = (values, { flipped = false, log = false, levels = null } = {}) =>
  new AxisScale(makeAxis({ key: "c0", name: "x", levels }, Float64Array.from(values)), flipped, log);

test("high values lie at the top unless flipped, and missing lies below", () => {
  deepEqual([...scale([0, 5, 10, NaN]).places], [1, 0.5, 0, Math.fround(MISSING_AT)]);
  deepEqual([...scale([0, 5, 10], { flipped: true }).places], [0, 0.5, 1]);
  deepEqual([...scale([1, 10, 100], { log: true }).places], [1, 0.5, 0]);
  ok(scale([-5, 0, 1000], { log: true }).places.every(Number.isFinite));
});

test("a drag past the ends holds the extreme values exactly", () => {
  for (const options of [{}, { flipped: true }, { log: true }]) {
    deepEqual(scale([0.123456789, 9.87654321], options).rangeBetween(-0.1, 1.02), [0.123456789, 9.87654321]);
  }
});

test("bounds are short, also among large numbers", () => {
  deepEqual(scale([0.5, 10.5]).rangeBetween(0.33333, 0.77777), [2.72, 7.17]);
  deepEqual(scale([1.7e12, 1.7e12 + 10]).rangeBetween(0.25, 0.65), [1.7e12 + 4, 1.7e12 + 7]);
});

test("a constant and an all-missing column can be brushed", () => {
  deepEqual([...scale([0.3, 0.3]).places], [0.5, 0.5]);
  deepEqual(scale([0.3, 0.3]).rangeBetween(0.4, 0.6), [0.3, 0.3]);
  deepEqual(scale([NaN]).brushBetween(0.2, MISSING_AT), { ranges: [], missing: true });
});

test("a slid range keeps its length and stays on the axis", () => {
  deepEqual(scale([0, 10]).moved([2, 4], -0.32), [5, 7]);
  deepEqual(scale([0, 10]).moved([2, 4], -5), [8, 10]);
});

test("the nearest line is found, but only within reach", () => {
  const [left, right] = [Float32Array.of(0, 1), Float32Array.of(0, 0.5)];
  const at = (place) =>
    nearestLine(Uint32Array.of(0, 1), left, right, { along: 0.5, place, width: 100, height: 100, reach: 5 });
  deepEqual([at(0.02), at(0.73), at(0.4)], [0, 1, -1]);
});

test("reordering moves one item", () => {
  equal(reordered([..."abcd"], 0, 2).join(""), "bcad");
  equal(reordered([..."abcd"], 3, 0).join(""), "dabc");
});

test("the density picture has ink where the real lines run, in their colour, and nowhere else", () => {
  const [left, right] = [Float32Array.of(0.1, 0.9), Float32Array.of(0.4, 0.6)];
  const colours = {
    index: Uint8Array.of(0, 1),
    rgb: Float32Array.of(255, 0, 0, 0, 0, 255),
    weights: Float32Array.of(1, 1),
  };
  const image = { data: new Uint8ClampedArray(100 * 120 * 4), width: 100, height: 120 };
  const cells = countCells(Uint32Array.of(0, 1), left, right, colours, 128);
  paintCells(image, cells, { x0: 0, x1: 100, top: 0, height: 100, line: 1, full: 10 });
  for (let x = 0; x < 100; x++) {
    for (let y = 0; y < 120; y++) {
      const [red, , blue, alpha] = image.data.subarray((y * 100 + x) * 4);
      const gaps = [0, 1].map((row) => Math.abs(100 * left[row] + (right[row] - left[row]) * (x + 0.5) - y - 0.5));
      if (gaps[0] < 0.5) ok(alpha > 0 && red === 255 && blue === 0);
      if (gaps[1] < 0.5) ok(alpha > 0 && red === 0 && blue === 255);
      if (Math.min(...gaps) > 1.1) equal(alpha, 0);
    }
  }
});

test("a draft's sample is even, also over rows that take turns, and keeps its rows as the selection shrinks", () => {
  const rows = Uint32Array.from({ length: 60_000 }, (_, row) => row);
  const sample = thinned(rows, 6_000);
  for (const period of [1, 2, 3, 10]) {
    const count = sample.filter((row) => row % period === 0).length;
    ok(Math.abs(count - 6_000 / period) < 20, `${count} of every ${period}`);
  }
  const fewer = new Set(thinned(rows.subarray(0, 40_000), 6_000));
  ok(sample.every((row) => row >= 40_000 || fewer.has(row)));
  equal(thinned(rows, 60_000), rows);
});
