/** Mends what Dash's own controls offer no property for. */

export function mendControls() {
  for (const thumb of document.querySelectorAll("[data-slider] [role=slider]")) {
    const name = thumb.closest("[data-slider]")?.getAttribute("data-slider") ?? "";
    if (thumb.getAttribute("aria-label") !== name) thumb.setAttribute("aria-label", name);
  }
  // Tab reaches a dropdown through this field, so it must not be hidden from a screen reader.
  for (const field of document.querySelectorAll(".dash-dropdown-focus-target[aria-hidden]")) {
    field.removeAttribute("aria-hidden");
  }
}
