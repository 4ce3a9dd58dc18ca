/** Let a view's plot take the height that the style sheet leaves for it. */

import { outsideDrags } from "./dom.js";

const LEAST_HEIGHT = 150;
const SETTLE_MS = 100;

/**
 * Set a view's `data-height` to its own height less its `data-around`, and call `changed` once that is out of date.
 * @param {HTMLElement} root
 * @param {AbortSignal} signal
 * @param {() => void} changed
 */
export function fitHeight(root, signal, changed) {
  const room = () => String(Math.max(LEAST_HEIGHT, root.clientHeight - Number(root.dataset.around)));
  root.dataset.height = room();
  let waiting = 0;
  const observer = new ResizeObserver(() => {
    clearTimeout(waiting);
    if (!root.clientHeight || room() === root.dataset.height) return;
    waiting = setTimeout(() => outsideDrags(root, signal, changed), SETTLE_MS);
  });
  observer.observe(root);
  signal.addEventListener("abort", () => {
    observer.disconnect();
    clearTimeout(waiting);
  });
}
