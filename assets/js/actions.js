/** A click on a button with `data-action='[store, ...what]'` lands in that Dash store, so one callback serves many. */

import { copyText, notify } from "./dom.js";

/** @param {string} store @param {unknown[]} what */
export function sendAction(store, what) {
  window.dash_clientside.set_props(store, { data: { what, at: performance.now() } });
}

const PAUSE_MS = 500;

/** Typing within a `data-typing` element tells that store: at a pause, and when the field is left. */
function listenForTyping() {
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
function listenForPauses() {
  let waiting = 0;
  document.addEventListener("input", ({ target }) => {
    if (!(target instanceof Element && target.matches("input.prompt"))) return;
    clearTimeout(waiting);
    const enter = () => target.dispatchEvent(new KeyboardEvent("keyup", { key: "Enter", bubbles: true }));
    waiting = setTimeout(enter, PAUSE_MS);
  });
}

export function listenForActions() {
  listenForTyping();
  listenForPauses();
  // A message is about the last thing that was done, so it goes when the next one begins.
  for (const type of ["pointerdown", "input"]) {
    document.addEventListener(type, ({ target }) => {
      const toast = document.getElementById("toast");
      if (toast && target instanceof Node && !toast.contains(target))
        window.dash_clientside.set_props("toast", { is_open: false });
    });
  }
  document.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement)) return;
    const [store, ...what] = JSON.parse(target.closest("[data-change]")?.getAttribute("data-change") ?? "[]");
    if (store) sendAction(store, [...what, target.value]);
  });
  document.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.id === "skip") document.getElementById("page")?.focus();
  });
  document.addEventListener("click", ({ target }) => {
    const name = target instanceof HTMLElement && target.dataset.picture;
    const options = { filename: name, scale: 2, setBackground: "opaque" };
    if (name) window.Plotly.downloadImage(document.querySelector(`#${name} .js-plotly-plot`), options);
  });
  document.addEventListener("click", ({ target }) => {
    const text = target instanceof HTMLElement && target.dataset.copy;
    if (text)
      copyText(text).then((done) => notify(done ? "Copied." : new Error("Select the text, and copy it by hand.")));
  });
  document.addEventListener("click", ({ target }) => {
    const button = target instanceof Element && target.closest("[data-action]");
    if (!(button instanceof HTMLElement)) return;
    const [store, ...what] = JSON.parse(button.dataset.action ?? "");
    sendAction(store, what);
    if (button.dataset.then) document.getElementById(button.dataset.then)?.scrollIntoView({ behavior: "smooth" });
  });
}
