/** Canvases that stay sharp on dense screens, and a picture of a whole view. */

import { token } from "./colours.js";
import { download, el } from "./dom.js";

const sheet = new OffscreenCanvas(1, 1);

export class Surface {
  canvas = el("canvas", { "aria-hidden": "true" });
  context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));

  /** Wipe the canvas, and make it ready for drawing in CSS pixels. @param {number} width @param {number} height */
  clear(width, height) {
    const [across, down] = [width, height].map((length) => Math.max(1, Math.round(length * devicePixelRatio)));
    if (this.canvas.width !== across || this.canvas.height !== down)
      Object.assign(this.canvas, { width: across, height: down });
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px` });
    this.context.reset();
    this.context.scale(devicePixelRatio, devicePixelRatio);
    return this.context;
  }
}

/**
 * Draw pixels over what is there, stretched to a rectangle.
 * @param {CanvasRenderingContext2D} context @param {ImageData} image @param {[number, number, number, number]} rectangle
 */
export function drawPixels(context, image, rectangle) {
  if (sheet.width !== image.width || sheet.height !== image.height)
    Object.assign(sheet, { width: image.width, height: image.height });
  sheet.getContext("2d")?.putImageData(image, 0, 0);
  context.drawImage(sheet, ...rectangle);
}

/** Call `redraw` when the element's width or the theme changes. @param {Element} element @param {AbortSignal} signal @param {() => void} redraw */
export function watchAppearance(element, signal, redraw) {
  let width = element.clientWidth;
  const size = new ResizeObserver(() => {
    if (width !== element.clientWidth) redraw();
    width = element.clientWidth;
  });
  const theme = new MutationObserver(redraw);
  size.observe(element);
  theme.observe(document.documentElement, { attributeFilter: ["data-bs-theme"] });
  matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", redraw, { signal });
  signal.addEventListener("abort", () => [size, theme].forEach((observer) => observer.disconnect()));
}

/** Save what is visible of a view: its canvases, its coloured boxes and its text. @param {HTMLElement} view @param {string} name */
export function savePicture(view, name) {
  const frame = view.getBoundingClientRect();
  const surface = new Surface();
  const context = surface.clear(frame.width, frame.height);
  context.fillStyle = token("surface");
  context.fillRect(0, 0, frame.width, frame.height);
  context.translate(-frame.left, -frame.top);
  for (const element of view.querySelectorAll("*")) {
    const box = element.getBoundingClientRect();
    if (!box.width || box.right < frame.left || box.left > frame.right) continue;
    const style = getComputedStyle(element);
    context.fillStyle = style.backgroundColor;
    context.fillRect(box.x, box.y, box.width, box.height);
    if (element instanceof HTMLCanvasElement) context.drawImage(element, box.x, box.y, box.width, box.height);
    if ([...element.childNodes].some((node) => node instanceof Text)) drawText(context, element, style, box);
  }
  surface.canvas.toBlob((picture) => picture && download(picture, name));
}

/** @param {CanvasRenderingContext2D} context @param {Node} text @param {CSSStyleDeclaration} style @param {DOMRect} box */
function drawText(context, text, style, box) {
  const range = new Range();
  const pieces = [...text.childNodes].filter((node) => node instanceof Text);
  range.setStartBefore(pieces[0]);
  range.setEndAfter(pieces[pieces.length - 1]);
  const extent = range.getBoundingClientRect();
  const upright = style.writingMode.startsWith("vertical");
  const [left, right] = [Math.max(extent.left, box.left), Math.min(extent.right, box.right)];
  const [top, bottom] = [Math.max(extent.top, box.top), Math.min(extent.bottom, box.bottom)];
  context.save();
  context.translate((left + right) / 2, (top + bottom) / 2);
  context.rotate(upright ? -Math.PI / 2 : 0);
  const font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  Object.assign(context, { font, fillStyle: style.color, textAlign: "center", textBaseline: "middle" });
  context.fillText(text.textContent ?? "", 0, 0, upright ? box.height : box.width);
  context.restore();
}
