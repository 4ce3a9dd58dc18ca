/** Says what is selected, and offers what can be done with it. */

/** @import { View } from "./types.js" */
/** @import { Session } from "./session.js" */
import { request } from "./api.js";
import { button, choice, copyText, download, el, fill, folded, notify, oncePerFrame, popover, swatch } from "./dom.js";
import { thousands } from "./format.js";
import { perform } from "./operations.js";
import { savedMenu } from "./saved-selections.js";
import { errorWords } from "./selection-errors.js";
import { selectionWords } from "./selection-words.js";
import { inverted } from "./selection.js";

const MAX_CLASSES = 10;

/**
 * Mount the bar.
 * @param {HTMLElement} root
 * @param {Session} session
 * @param {AbortSignal} signal
 * @returns {View}
 */
export function selectionBar(root, session, signal) {
  const count = el("b", { "data-testid": "selection-count", role: "status" });
  const classes = el("span", { class: "legend" });
  const words = el("span", { class: "selection-words" });
  const errors = el("span", { class: "selection-words", "data-testid": "selection-errors" });
  const post = (/** @type {string} */ route) => request(`${session.path}/${route}`, { steps: session.steps });
  const exportRows = async () => download(await (await post("export")).blob(), `${session.name} - selection.csv`);
  const undo = button("Undo", () => session.undo(), { title: "Go back to the selection before this one" });
  const needSelection = [
    button("Clear", () => session.select([])),
    button("Export CSV", () => exportRows().catch(notify)),
    button("Copy query", (event) => copyQuery(/** @type {HTMLElement} */ (event.target), post).catch(notify), {
      title: "Copy the brushes as a pandas query",
    }),
  ];
  const modes = choice(
    "What a new drag does",
    [
      ["replace", "Replace", "A drag selects afresh. Brushes on different axes narrow each other."],
      ["add", "Add", "A drag adds cases to the selection"],
      ["subtract", "Subtract", "A drag takes cases out of the selection"],
    ],
    session.mode,
    (mode) => (session.mode = mode),
  );
  const saved = button("Saved…", () => savedMenu(saved, session), {
    title: "Save this selection under a name, or bring one back",
  });
  const invert = button("Invert", () => session.select(inverted(session.steps)));
  const explain = button("Explain this case", () =>
    perform({ operation: "case.open_row", topic: "case", arguments: { row: session.rows?.[0] }, path: "/case" }),
  );
  const rarer = [saved, ...needSelection.slice(1)];
  const rest = root.dataset.compact ? [folded("Keep", ...rarer)] : rarer;
  fill(
    root,
    el("div", { class: "selection-summary" }, el("div", {}, count, classes), words, errors),
    el("div", { class: "tools" }, explain, modes, invert, needSelection[0], undo, ...rest),
  );

  const show = () => {
    const { rows, steps, size } = session;
    count.textContent = `${thousands(rows?.length ?? 0)} of ${thousands(size)} selected`;
    words.title = words.textContent =
      selectionWords(steps, session.axisOf) ||
      "Cases that you select in a chart are selected in every view, on every page.";
    fill(classes, ...(rows ? byClass(session, rows) : []));
    for (const action of needSelection) action.hidden = !rows;
    modes.hidden = !rows && session.mode === "replace";
    explain.hidden = rows?.length !== 1 || location.pathname.endsWith("/case");
    undo.hidden = !session.canUndo;
    showErrors();
  };
  /** Once the model has failed, or its training was cancelled, a mere selection must not start it again. */
  let givenUp = false;
  const showErrors = async () => {
    if (root.dataset.errors === "hidden") return;
    const { mask } = session;
    const layer = mask && !givenUp ? await session.layers.get("judged").catch(() => void (givenUp = true)) : null;
    if (mask !== session.mask) return;
    const idle = mask ? "" : "The model's errors on a selection will show here.";
    errors.title = errors.textContent = mask && layer ? errorWords(layer, mask) : idle;
  };
  session.on(["layers"], signal, () => {
    givenUp = false;
    errors.textContent = "";
    showErrors();
  });
  const showSoon = oncePerFrame(show);
  session.on(["selection"], signal, () => (session.dragging ? showSoon() : show()));
  show();
  return {};
}

/**
 * Create a legend with the number of selected rows in each class.
 * @param {Session} session
 * @param {Uint32Array} rows
 */
function byClass({ target, byTarget }, rows) {
  if (!target.levels) return [];
  const counts = new Uint32Array(byTarget.palette.length);
  for (let i = 0; i < rows.length; i++) counts[byTarget.index[rows[i]]]++;
  const present = [...counts.keys()].filter((code) => counts[code]);
  const keys = present
    .slice(0, MAX_CLASSES)
    .map((code) =>
      swatch(byTarget.palette[code], `${byTarget.labels[code] ?? "no class"}: ${thousands(counts[code])}`),
    );
  return present.length > MAX_CLASSES ? [...keys, `and ${present.length - MAX_CLASSES} more classes`] : keys;
}

/**
 * Copy the selection as a pandas query, and show it.
 * @param {HTMLElement} anchor
 * @param {(route: string) => Promise<Response>} post
 */
async function copyQuery(anchor, post) {
  const query = await (await post("query")).text();
  const copied = await copyText(query);
  const field = el("input", {
    class: "form-control form-control-sm wide",
    readonly: true,
    value: query,
    "aria-label": "Query",
  });
  popover(
    anchor,
    "pandas query",
    el("p", {}, `${copied ? "Copied. Pass it" : "Copy this, and pass it"} to df.query(…).`),
    field,
  );
  field.select();
}
