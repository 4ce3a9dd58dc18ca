/** Tell Dash what is being typed, at a pause and not at each key. */

import { sendAction } from "./actions.js";

const PAUSE_MS = 500;

/** Typing within a `data-typing` element tells that store: at a pause, and when the field is left. */
function listenInAreas() {
  let waiting = 0;
  for (const type of ["input", "change"]) {
    document.addEventListener(type, ({ target }) => {
      const area = target instanceof Element && target.closest("[data-typing]");
      if (!area) return;
      clearTimeout(waiting);
      const tell = () => area.isConnected && sendAction(area.getAttribute("data-typing") ?? "", []);
      if (type === "change") tell();
      else waiting = setTimeout(tell, PAUSE_MS);
    });
  }
}

/** In a field made by `text_input`, a pause counts as Enter. */
function listenInFields() {
  let waiting = 0;
  document.addEventListener("input", ({ target }) => {
    if (!(target instanceof Element && target.matches("input.prompt"))) return;
    clearTimeout(waiting);
    const enter = () => target.dispatchEvent(new KeyboardEvent("keyup", { key: "Enter", bubbles: true }));
    waiting = setTimeout(enter, PAUSE_MS);
  });
}

export function listenForTyping() {
  listenInAreas();
  listenInFields();
}
