/** A click on a button with `data-action='[store, ...what]'` lands in that Dash store, so one callback serves many. */

/** @param {string} store @param {unknown[]} what */
export function sendAction(store, what) {
  window.dash_clientside.set_props(store, { data: { what, at: performance.now() } });
}

export function listenForActions() {
  document.addEventListener("click", ({ target }) => {
    const button = target instanceof Element && target.closest("[data-action]");
    if (!(button instanceof HTMLElement)) return;
    const [store, ...what] = JSON.parse(button.dataset.action ?? "");
    sendAction(store, what);
    if (button.dataset.then) document.getElementById(button.dataset.then)?.scrollIntoView({ behavior: "smooth" });
  });
}
