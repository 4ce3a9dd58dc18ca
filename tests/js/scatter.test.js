import { deepEqual, equal } from "node:assert/strict";
import { test } from "node:test";
import {
  bounds,
  centroids,
  labelBaselines,
  nearestPoint,
  rowsInside,
  spread,
} from "../../assets/js/scatter/geometry.js";

const cloud = { x: Float64Array.of(0, 6, 0, 6, NaN), y: Float64Array.of(0, 0, 8, 8, NaN) };
const rows = Uint32Array.of(0, 1, 2, 3, 4);

test("a lasso holds what its outline holds, not what its bounding box does", () => {
  deepEqual(
    [
      ...rowsInside(cloud, rows, [
        [-1, -1],
        [9, -1],
        [-1, 11],
      ]),
    ],
    [0, 1, 2],
  );
});

test("centres, extent and spread ignore rows outside the sample", () => {
  deepEqual(
    [...centroids(cloud, rows, [0, 0, 2, NaN, 2])],
    [
      [0, [3, 0]],
      [2, [0, 8]],
    ],
  );
  deepEqual(bounds(cloud, rows), { left: 0, right: 6, bottom: 0, top: 8 });
  equal(spread(cloud, rows.subarray(0, 4)), 5);
});

test("the nearest point is found, but only within reach", () => {
  deepEqual([nearestPoint(cloud, rows, [5, 7], 2), nearestPoint(cloud, rows, [3, 4], 2)], [3, -1]);
});

test("a label that would cover an earlier one goes below its point", () => {
  const points = [0, 30, 100].map((x) => [x, 50]);
  deepEqual(labelBaselines(points, [60, 60, 60]), [39, 69, 39]);
});
