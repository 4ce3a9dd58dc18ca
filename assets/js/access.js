/** Mends what Dash's own controls offer no property for. */

export function mendControls() {
  keepFocus();
  for (const thumb of document.querySelectorAll("[data-slider] [role=slider]")) {
    const name = thumb.closest("[data-slider]")?.getAttribute("data-slider") ?? "";
    if (thumb.getAttribute("aria-label") !== name) thumb.setAttribute("aria-label", name);
  }
}

/** What had the focus, and the elements around it. @type {HTMLElement[]} */
let focused = [];
const CONTROLS = "a, button";
/** @param {Element} control */
const purpose = (control) => control.getAttribute("data-edits") ?? control.textContent;

/** Dash replaces what it redraws, and the focus would fall to the top of the page. */
function keepFocus() {
  const [control, ...around] = focused;
  if (!control || control.isConnected || document.activeElement !== document.body) return;
  const area = around.find((element) => element.isConnected);
  const twins = [...(area?.querySelectorAll(CONTROLS) ?? [])].filter((other) => other.tagName === control.tagName);
  const twin = twins.find((other) => purpose(other) && purpose(other) === purpose(control));
  focused = [];
  /** @type {HTMLElement | null | undefined} */ (twin)?.focus({ preventScroll: true });
}

export function listenForKeys() {
  document.addEventListener("focusin", (event) => {
    focused = event.composedPath().filter((node) => node instanceof HTMLElement);
    if (!focused[0]?.matches(`:is(${CONTROLS}):focus-visible`)) focused = [];
  });
  document.addEventListener("pointerdown", () => (focused = []));
  document.addEventListener("keydown", ({ key, target }) => {
    if (key === "Enter" && target instanceof HTMLElement && target.matches(".ag-cell")) target.click();
  });
}
