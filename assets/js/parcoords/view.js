/**
 * The chart of all cases: which rows are in colour, when it is repainted, and what lies under the pointer. Its mode
 * decides where things are drawn.
 *
 * Four canvases lie under the axes. The backdrop holds all rows in grey and is kept while brushing, the next
 * holds the rows in colour, the third each axis's distribution, and the top one bands and single cases.
 */

/** @import { Band, Colouring, Config, Hit, View } from "../types.js" */
/** @import { Session } from "../session.js" */
import { pointer } from "../../vendor/d3.js";
import { plain, token } from "../colours.js";
import { button, el, fill, notify, oncePerFrame, outsideDrags } from "../dom.js";
import { thousands } from "../format.js";
import { legend } from "../legend.js";
import { brushedRows, rowsOf, unpackRows } from "../selection.js";
import { savePicture, Surface, watchAppearance } from "../surface.js";
import { hideTip, showRow, showTip } from "../tooltip.js";
import { PairedChart } from "./paired/chart.js";
import { ParallelChart } from "./parallel.js";
import { toolbar } from "./toolbar.js";

const REFINE_AFTER_MS = 200;

/**
 * Mount the parallel coordinates.
 * @param {HTMLElement} root
 * @param {Session} session
 * @param {AbortSignal} signal
 * @returns {View}
 */
export function parcoords(root, session, signal) {
  const surfaces = { backdrop: new Surface(), lines: new Surface(), spread: new Surface(), overlay: new Surface() };
  const canvases = el("div", { class: "pc-canvases" }, ...Object.values(surfaces).map((surface) => surface.canvas));
  const axes = el("div", { class: "pc-axes" });
  const handles = el("div");
  const stage = el("div", { class: "pc-stage" }, canvases, axes, handles);
  const scroller = el("div", { class: "pc-scroller" }, stage);
  const hint = el("span", { class: "hint screen-only" });
  const widen = button("", () => session.arrange({ every: layout.scales.length < layout.choice.all, fit: false }), {
    class: "link screen-only",
  });
  const foot = el(
    "div",
    { class: "view-foot" },
    legend(session, signal),
    el("span", { class: "hint" }, hint, " ", widen),
  );
  const picture = el("div", {}, scroller, foot);
  const tools = toolbar(session, signal, {
    reveal,
    save: () => savePicture(picture, `${session.name} - ${layout.name}.png`),
  });
  fill(root, el("div", { class: "view-head" }, el("h2", {}, root.dataset.title), tools.element), picture);

  /** @type {Config} */
  let config = {};
  /**
   * The rows that the page is about, such as the subset.
   * @type {Uint32Array | null}
   */
  let focus = null;
  /** @type {(Band & {rows: Uint32Array})[]} */
  let bands = [];
  /** @type {ParallelChart | PairedChart} */
  let layout;
  /** @type {(scroll: number) => void} */
  let updateAxes;
  let updateHandles = () => {};
  const editor = session.ruleEditor(() => refocus().catch(notify));
  /** @type {"stale" | "draft" | "final"} */
  let backdrop = "stale";
  let scroll = 0;
  let hovered = -1;
  let refining = 0;
  /** Of the focus and the selection, the one that changed last is in colour. */
  let focusLeads = true;
  let spreadIsStale = true;
  /**
   * Axes that were brushed or asked for. They stay, so that none vanishes under the pointer.
   * @type {Set<string>}
   */
  const wanted = new Set();

  /**
   * Keep some axes on show from now on, and return whether one of them is not drawn yet.
   * @param {string[]} keys
   */
  function want(keys) {
    const fresh = keys.filter((key) => !wanted.has(key));
    for (const key of fresh) wanted.add(key);
    return fresh.some((key) => !layout?.scales.some((scale) => scale.axis.key === key));
  }
  const brushedKeys = () => session.steps.flatMap((step) => Object.keys(step.brushes ?? {}));

  /** Lay out the axes for the present width, and repaint. */
  function arrange() {
    const focused =
      axes.contains(document.activeElement) && document.activeElement?.closest("[data-key]")?.getAttribute("data-key");
    const Chart = session.arrangement.paired ? PairedChart : ParallelChart;
    const needed = [...wanted, ...(config.axes ?? [])];
    layout = new Chart(session, scroller.clientWidth, Number(root.dataset.height), config.only, needed);
    Object.assign(stage.style, { width: `${layout.width}px`, height: `${layout.height}px` });
    const { all, few } = layout.choice;
    const drawn = layout.scales.length;
    tools.fit.hidden = !layout.squeezable;
    widen.hidden = few === all;
    widen.textContent = drawn < all ? `Show all ${thousands(all)} axes` : `Show the ${few} most predictive`;
    explain();
    updateAxes = layout.buildAxes(axes);
    updateAxes(scroller.scrollLeft); // a press may come before the next frame
    updateHandles = layout.buildHandles(handles, editor);
    if (focused) nameOf(focused)?.focus({ preventScroll: true });
    repaintAll();
  }

  const arrangeOutsideDrags = () => outsideDrags(stage, signal, arrange);

  /** Say below the chart how to read it. */
  function explain() {
    hint.title = hint.textContent = [...session.notes, ...layout.caption(config.bands ?? [])].join(" ");
  }

  /**
   * The button with an axis's name.
   * @param {string} key
   * @returns {HTMLElement | null}
   */
  function nameOf(key) {
    return axes.querySelector(`[data-key="${key}"] .pc-name`);
  }

  /**
   * Scroll to an axis, and draw it if it was left out.
   * @param {string} key
   */
  function reveal(key) {
    if (want([key])) arrange();
    scroller.scrollLeft = layout.middle(key) - layout.viewport / 2;
    nameOf(key)?.focus({ preventScroll: true });
  }

  /**
   * @param {Uint32Array} rows
   * @param {number | null} code
   */
  const ofClass = (rows, code) => (code === null ? rows : rows.filter((row) => session.target.values[row] === code));

  /**
   * Paint a draft at once, and the final picture when nothing has changed for a moment.
   * @param {boolean} draft
   */
  function paint(draft) {
    if (signal.aborted || !layout.viewport) return;
    clearTimeout(refining);
    scroll = scroller.scrollLeft;
    canvases.style.left = `${scroll}px`;
    updateAxes(scroll);
    updateHandles();
    /**
     * @param {Surface} surface
     * @param {[Uint32Array, Colouring, number][]} layers
     */
    const draw = (surface, layers) => {
      const context = surface.clear(layout.viewport, layout.height);
      return layout.panels
        .flatMap((panel) =>
          layers.map(([rows, colouring, strength]) =>
            layout.painter(context, scroll, panel).rows(ofClass(rows, panel.code), colouring, { draft, strength }),
          ),
        )
        .every(Boolean);
    };
    const { extremes } = session.colouring;
    const own = extremes ?? focus;
    const [emphasised, second] =
      own && (extremes || focusLeads || !session.rows) ? [own, session.rows] : [session.rows, own];
    surfaces.backdrop.canvas.hidden = !emphasised;
    if (emphasised && (backdrop === "stale" || (backdrop === "draft" && !draft))) {
      backdrop = draw(surfaces.backdrop, [[session.allRows, plain(token("faded"), session.size), 0.7]])
        ? "final"
        : "draft";
    }
    /** @type {Parameters<typeof draw>[1]} */
    const beneath = second ? [[second, plain(token("muted"), session.size), 0.6]] : [];
    const final = draw(surfaces.lines, [...beneath, [emphasised ?? session.allRows, session.colouring, 1]]);
    if (spreadIsStale) {
      const context = surfaces.spread.clear(layout.viewport, layout.height);
      for (const panel of layout.panels) layout.painter(context, scroll, panel).guides();
      spreadIsStale = false;
    }
    paintOverlay();
    const settled = final && !(emphasised && backdrop === "draft");
    if (!settled && !session.dragging && !editor.dragging) refining = setTimeout(() => paint(false), REFINE_AFTER_MS);
    root.dataset.painted = settled ? "final" : "draft";
  }

  /** The cases to dash, and those to draw as errors. The page's own give way to a newer selection, which they hide. */
  function singled() {
    if (config.marks && session.rows && !focusLeads) return { marks: [], errors: [] };
    return { marks: config.marks ?? session.marked, errors: config.errors ?? [] };
  }

  /** Paint the bands and the single cases that lie over the rows. */
  function paintOverlay() {
    const drawn = bands.length + session.marked.length + session.lines.length;
    surfaces.overlay.canvas.hidden = hovered < 0 && !config.highlight && !drawn;
    if (surfaces.overlay.canvas.hidden) return;
    const context = surfaces.overlay.clear(layout.viewport, layout.height);
    const { palette, index } = session.colouring;
    const { row = null, neighbours = [], changes = [] } = config.highlight ?? {};
    const { marks, errors } = singled();
    for (const panel of layout.panels) {
      const painter = layout.painter(context, scroll, panel);
      const belongs = (/** @type {number} */ other) =>
        other >= 0 && (panel.code === null || session.target.values[other] === panel.code);
      for (const band of session.colouring.extremes ? [] : bands) painter.band(band);
      for (const other of neighbours.filter(belongs)) painter.oneCase(other, palette[index[other]], 1.25);
      for (const other of errors.filter(belongs)) painter.oneCase(other, token("bad"), 1.5);
      for (const other of marks.filter(belongs)) {
        painter.oneCase(other, palette[index[other]], 2.25, [6, 4]);
      }
      for (const line of session.lines) painter.oneCase(line, token("bad"), 1, [4, 3]);
      for (const { values, colour } of changes) painter.oneCase(values, colour, 3, [7, 4]);
      if (config.highlight && row === null) painter.oneCase(config.highlight.values, token("ink"), 3);
      if (row !== null && belongs(row)) painter.oneCase(row, token("ink"), 3);
      if (belongs(hovered)) painter.oneCase(hovered, palette[index[hovered]], 3);
    }
  }

  const repaint = oncePerFrame(() => paint(true));
  /** Repaint every canvas, also those that a brush leaves as they are. */
  function repaintAll() {
    backdrop = "stale";
    spreadIsStale = true;
    root.dataset.painted = "stale";
    repaint();
  }

  /** Work out the rows and bands that the page's configuration asks for. */
  async function refocus() {
    const asked = config;
    let rows = asked.rows ? rowsOf(unpackRows(asked.rows, session.size)) : null;
    if (asked.subset) rows = await session.subset();
    const drafted = (asked.bands ?? []).map((band) => (band.edit && editor.band) || band);
    const masks = drafted.map(({ brushes }) => brushedRows(brushes, session.size, session.axisOf));
    const inside = masks.map((mask) => rows?.filter((row) => mask[row]) ?? rowsOf(mask));
    if (masks.length) rows ??= rowsOf(masks[0].map((_, row) => +masks.some((mask) => mask[row])));
    if (asked.highlight) rows = new Uint32Array();
    if (asked !== config) return;
    focusLeads ||= rows?.length !== focus?.length || Boolean(rows?.some((row, i) => row !== focus?.[i]));
    focus = rows;
    bands = drafted.map((band, i) => ({ ...band, rows: inside[i] }));
    repaint();
  }

  /**
   * The line or ribbon under the pointer. Rows in colour come first.
   * @param {MouseEvent} event
   * @returns {Hit}
   */
  function lineAt(event) {
    const point = pointer(event, stage);
    const panel = layout.panels.findLast(({ top }) => point[1] >= top - 8);
    const isOnCases = event.target === axes || /** @type {Element} */ (event.target).hasAttribute("data-hover");
    if (!isOnCases || !panel) return { row: -1 };
    const { row = null, neighbours = [] } = config.highlight ?? {};
    const { marks, errors } = singled();
    const single = Uint32Array.from([...(row === null ? [] : [row]), ...neighbours, ...marks, ...errors]);
    const layers = [single, session.colouring.extremes, session.rows, focus, session.allRows].filter((rows) => !!rows);
    return layout.at(
      point,
      panel,
      layers.map((rows) => ofClass(rows, panel.code)),
    );
  }

  /**
   * Show the line or the ribbon under the pointer in the tooltip.
   * @param {MouseEvent} event
   */
  function hover(event) {
    const away = event.buttons || event.type === "mouseleave";
    const { row, position = 0, ribbon } = away ? { row: -1 } : lineAt(event);
    if (ribbon) showTip(event, ribbon.title, ribbon.facts);
    else if (row < 0) {
      hideTip();
    } else {
      showRow(
        event,
        session,
        row,
        layout.scales.slice(Math.max(0, Math.min(position - 3, layout.scales.length - 10))).map((scale) => scale.axis),
      );
    }
    axes.style.cursor = row < 0 && !ribbon ? "" : "pointer";
    if (row === hovered) return;
    hovered = row;
    paintOverlay();
  }

  axes.addEventListener("mousemove", hover);
  axes.addEventListener("mouseleave", hover);
  axes.addEventListener("click", (event) => {
    const { row, ribbon } = lineAt(event);
    if (ribbon) session.pick(ribbon.rows, ribbon.words);
    else if (row >= 0) session.pick([row], `row ${row}`);
  });
  scroller.addEventListener("scroll", repaintAll);
  session.on(["selection"], signal, () => {
    focusLeads = false;
    if (want(brushedKeys())) arrange();
  });
  session.on(["marks"], signal, paintOverlay);
  session.follow(signal, "parcoords", repaint);
  session.on(["colouring"], signal, repaintAll);
  session.on(["arrangement"], signal, arrange);
  session.on(["layers"], signal, () => refocus().catch(notify));
  watchAppearance(scroller, signal, arrangeOutsideDrags);
  want(brushedKeys());
  arrange();
  return {
    configure(next) {
      const otherAxes = String(next.only) !== String(config.only) || String(next.axes) !== String(config.axes);
      config = next;
      editor.configure(next.bands ?? []);
      const ofBands = next.axes ? [] : (next.bands ?? []).flatMap((band) => Object.keys(band.brushes));
      if (want(ofBands) || otherAxes) arrangeOutsideDrags();
      else updateHandles = layout.buildHandles(handles, editor);
      explain();
      refocus().catch(notify);
    },
  };
}
