/** What the browser does for a page without asking the server. */

import { copyText, notify } from "./dom.js";

export function listenForButtons() {
  document.addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLElement)) return;
    const { picture, copy, focus } = target.dataset;
    if (focus) /** @type {HTMLElement | null} */ (document.querySelector(focus))?.focus();
    if (picture) {
      const options = { filename: picture, scale: 2, setBackground: "opaque" };
      window.Plotly.downloadImage(document.querySelector(`#${picture} .js-plotly-plot`), options);
    }
    if (copy)
      copyText(copy).then((done) => notify(done ? "Copied." : new Error("Select the text, and copy it by hand.")));
  });
  // A message is about the last thing that was done, so it goes when the next one begins.
  for (const type of ["pointerdown", "input"]) {
    document.addEventListener(type, ({ target }) => {
      const toast = document.getElementById("toast");
      if (toast && target instanceof Node && !toast.contains(target))
        window.dash_clientside.set_props("toast", { is_open: false });
    });
  }
}
