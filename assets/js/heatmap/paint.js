/** The pixels of the heatmap and of the strip of classes beside it. */

/** @import { Axis, Colouring } from "../types.js" */
import { channels, shades, token } from "../colours.js";

const SHADES = 64;
const STRIP_STEPS = 24;

export const heatPalette = () => [
  ...shades([token("heat-low"), token("heat-mid"), token("heat-high")], SHADES),
  token("heat-missing"),
];

/** @param {ImageData} image @param {number} x @param {number} y @param {Float32Array} rgb @param {number} colour */
function put({ data, width }, x, y, rgb, colour) {
  const at = (y * width + x) * 4;
  for (let channel = 0; channel < 3; channel++) data[at + channel] = rgb[colour * 3 + channel];
  data[at + 3] = 255;
}

/** A pixel for each axis and band, shaded from the axis's lowest value to its highest. @param {Axis[]} axes @param {Float64Array[]} means */
export function cellPixels(axes, means) {
  const [image, rgb] = [new ImageData(axes.length, means[0].length), channels(heatPalette())];
  axes.forEach(({ min, max }, x) =>
    means[x].forEach((mean, y) =>
      put(image, x, y, rgb, Number.isNaN(mean) ? SHADES : Math.round(((mean - min) / (max - min || 1)) * (SHADES - 1))),
    ),
  );
  return image;
}

/** Each band as a bar, divided among the colours of its rows. @param {Colouring} colouring @param {Uint16Array} bandOf @param {number} bands */
export function stripPixels({ index, palette }, bandOf, bands) {
  const [image, rgb] = [new ImageData(STRIP_STEPS, bands), channels(palette)];
  const counts = new Uint32Array(bands * palette.length);
  for (let row = 0; row < bandOf.length; row++) counts[bandOf[row] * palette.length + index[row]]++;
  for (let band = 0; band < bands; band++) {
    const own = counts.subarray(band * palette.length, (band + 1) * palette.length);
    const total = own.reduce((sum, count) => sum + count);
    let [x, seen] = [0, 0];
    own.forEach((count, colour) => {
      for (seen += count; x < Math.round((seen / total) * STRIP_STEPS); x++) put(image, x, band, rgb, colour);
    });
  }
  return image;
}
