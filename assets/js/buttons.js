/** What a button does, by the `data-` attribute that components/widgets gave it. */

import { currentAnalysis, perform, withLive } from "./operations.js";
import { request } from "./api.js";
import { copyText, download, notify, setProperty } from "./dom.js";
import { saved, trouble } from "./edits.js";
import { fields } from "./fields.js";
import { openNamedTab } from "./tabs.js";

/** @type {Record<string, (value: string) => unknown>} */
const ACTIONS = {
  edits: (edits) => JSON.parse(edits).map((/** @type {any} */ asked) => perform(asked)),
  set: (change) => setProperty(.../** @type {[string, unknown]} */ (JSON.parse(change))),
  tab: openNamedTab,
  download: (asked) => fetchFile(JSON.parse(asked)).catch(notify),
  then: (id) => document.getElementById(id)?.scrollIntoView({ behavior: "smooth" }),
  focus: (selector) => /** @type {HTMLElement | null} */ (document.querySelector(selector))?.focus(),
  picture(id) {
    const options = { filename: id, scale: 2, setBackground: "opaque" };
    window.Plotly.downloadImage(document.querySelector(`#${id} .js-plotly-plot`), options);
  },
  print: () => window.print(),
  copy: async (text) => notify((await copyText(text)) ? "Copied." : new Error("Select the text, and copy it by hand.")),
};

/**
 * Download a file that the server makes. It is made from what is stored, so all edits must be saved first.
 * @param {any} asked
 */
async function fetchFile({ name, file, arguments: given, live }) {
  const { analysis, revision } = currentAnalysis();
  const options = withLive(given, live);
  if (!(await saved())) throw new Error(trouble);
  const refused = [...fields.values()].find((field) => field.refusal);
  if (refused) throw new Error(`Correct “${refused.spec.label}” first. ${refused.refusal}`);
  download(await (await request(`${analysis}/download/${name}?revision=${revision}`, options)).blob(), file);
}

/**
 * Press the visible button that names this key as its shortcut, unless the user is typing.
 * @param {KeyboardEvent} event
 */
function pressByKey(event) {
  const { key, target, ctrlKey, metaKey, altKey, repeat } = event;
  const typing =
    target instanceof Element && target.matches("input:not([type=radio], [type=checkbox]), textarea, select");
  if (typing || ctrlKey || metaKey || altKey || repeat || !key) return;
  const buttons = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("button[data-key]"));
  const found = [...buttons].find((button) => button.dataset.key === key.toLowerCase() && button.offsetParent);
  if (!found) return;
  event.preventDefault(); // it may put the cursor into a field
  found.click();
}

/**
 * Close the open menus, except one whose title or field was clicked.
 * @param {EventTarget | null} clicked
 */
function closeMenus(clicked) {
  for (const menu of document.querySelectorAll("details.folded[open]")) {
    if (clicked instanceof Element && menu.contains(clicked) && !clicked.closest("button")) continue;
    if (menu.contains(document.activeElement)) menu.querySelector("summary")?.focus();
    menu.removeAttribute("open");
  }
}

/** Handle the clicks and the shortcuts of all buttons. */
export function listenForButtons() {
  document.addEventListener("click", ({ target, detail: clicks }) => {
    const data = (target instanceof Element && target.closest("button")?.dataset) || {};
    if (clicks > 1 && !data.repeatable) return;
    for (const [name, act] of Object.entries(ACTIONS)) {
      if (data[name]) act(data[name]);
    }
  });
  document.addEventListener("keydown", ({ key, target }) => {
    if (key !== "Enter" || !(target instanceof HTMLInputElement)) return;
    target.closest("[data-enter-presses]")?.querySelector("button")?.click();
  });
  document.addEventListener("keydown", pressByKey);
  document.addEventListener("click", ({ target }) => closeMenus(target));
  document.addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus(null));
  // A message is about the last thing that was done, so it goes when the next one begins.
  for (const type of ["pointerdown", "input"]) {
    document.addEventListener(type, ({ target }) => {
      const toast = document.getElementById("toast");
      if (toast && target instanceof Node && !toast.contains(target)) setProperty("toast.is_open", false);
    });
  }
}
