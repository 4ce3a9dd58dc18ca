/** Send what a control asks for as an edit, and act on its receipt. */

/** @import { Asked, Edit, Receipt } from "./types.js" */
import { request } from "./api.js";
import { allDrawn, layOutAnew, signal } from "./cards.js";
import { notify, readProperty, setProperty } from "./dom.js";
import { announce, events, newId, saved, send } from "./edits.js";

const REPEAT_MS = 350;

/** The control that sent the last edit. @type {unknown} */
export let lastSender;
/** The edits that are sent again and again until they are finished. @type {Set<Asked>} */
const repeating = new Set();

const page = () => /** @type {HTMLElement | null} */ (document.querySelector("[data-analysis]"));

/** The analysis on the screen. */
export function here() {
  const { analysis = "", revision = "" } = page()?.dataset ?? {};
  return { analysis, revision };
}

/** @param {Record<string, unknown>} given @param {Record<string, string>} [live] */
export function withLive(given, live = {}) {
  const read = Object.entries(live).map(([name, source]) => [name, readProperty(source) ?? null]);
  return { ...given, ...Object.fromEntries(read) };
}

/**
 * A refusal is shown in the corner, unless the `sender` shows it itself.
 * @param {Asked} asked @param {{place?: ReturnType<typeof here>, sender?: unknown, overtakes?: boolean}} [how]
 */
export async function perform(asked, { place = here(), sender, overtakes } = {}) {
  const { operation, topic, into, path } = asked;
  for (const other of repeating) {
    if (other.operation !== operation && (topic === "page" || topic === other.topic)) repeating.delete(other);
  }
  lastSender = sender;
  const start = page();
  let given = withLive(asked.arguments, asked.live);
  repeating.add(asked);
  for (;;) {
    const receipt = await send({ ...place, operation, topic, into, path, arguments: given }, { overtakes });
    if (receipt.refused && (!sender || receipt.stale)) notify(new Error(receipt.refused));
    if (receipt.again) await Promise.all([allDrawn(), new Promise((resolve) => setTimeout(resolve, REPEAT_MS))]);
    if (!receipt.again || !repeating.has(asked) || page() !== start) {
      repeating.delete(asked);
      return receipt;
    }
    given = { ...given, ...receipt.again };
  }
}

/** Also for an edit from before a reload. @param {{edit: Edit, receipt: Receipt, awaited: boolean}} delivered */
function follow({ edit, receipt, awaited }) {
  if (receipt.refused && !awaited) notify(new Error(receipt.refused));
  if (receipt.said) notify(receipt.said);
  if (receipt.open) return open(`${edit.path ?? location.pathname}?analysis=${receipt.open}`);
  if (edit.analysis !== here().analysis) return;
  if (receipt.stale) return layOutAnew();
  if (edit.into && "value" in receipt) setProperty(edit.into, receipt.value);
  if (receipt.select) announce("select", receipt.select);
  const topic = receipt.redraws ?? edit.topic;
  if (topic) signal(topic, { remark: receipt.remark, repeating: receipt.again && edit.operation });
}

/** @param {string} address */
function open(address) {
  if (address === location.pathname + location.search) layOutAnew();
  else if (page()) setProperty("url.href", address);
  else location.replace(address);
}

/** Notes such as "this page was visited". Nobody waits for them, and it does not matter if they are lost. */
export function sendOpened(/** @type {HTMLElement} */ opened) {
  const place = here();
  for (const asked of JSON.parse(opened.dataset.opened ?? "[]")) {
    const tell = () => opened.isConnected && request("edits", [{ ...asked, ...place, id: newId() }]).catch(() => {});
    setTimeout(tell, asked.delay);
  }
}

/** A page is laid out from what is stored, so it waits for the edits before it. Dash calls this. */
export async function addressOnceSaved() {
  await saved();
  return { path: location.pathname, search: location.search, at: performance.now() };
}

events.addEventListener("receipt", (event) => follow(/** @type {CustomEvent} */ (event).detail));
