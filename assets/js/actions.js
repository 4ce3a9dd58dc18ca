/** A click on a button with `data-action='[store, ...what]'` lands in that Dash store, so one callback serves many. */

/** @param {string} store @param {unknown[]} what */
export function sendAction(store, what) {
  window.dash_clientside.set_props(store, { data: { what, at: performance.now() } });
}

export function listenForActions() {
  document.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement)) return;
    const [store, ...what] = JSON.parse(target.closest("[data-change]")?.getAttribute("data-change") ?? "[]");
    if (store) sendAction(store, [...what, target.value]);
  });
  document.addEventListener("click", ({ target }) => {
    const button = target instanceof Element && target.closest("[data-action]");
    if (!(button instanceof HTMLElement)) return;
    const [store, ...what] = JSON.parse(button.dataset.action ?? "");
    sendAction(store, what);
    if (button.dataset.then) document.getElementById(button.dataset.then)?.scrollIntoView({ behavior: "smooth" });
  });
}
