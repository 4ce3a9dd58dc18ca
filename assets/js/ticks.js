/** Ties the ticks in the list of rules to the page's choice. */

/** @import { View } from "./types.js" */
import { perform } from "./acting.js";
import { notify, setProperty } from "./dom.js";

/** @returns {View} */
export function ruleTicks() {
  /** @type {string[]} */ let ticked = [];
  let tick = () => {};
  window.dash_ag_grid.getApiAsync("rules-grid").then((api) => {
    const restore = () =>
      api.isDestroyed() || api.forEachNode((/** @type {any} */ node) => node.setSelected(ticked.includes(node.id)));
    tick = () => {
      restore();
      const only = !api.isDestroyed() && ticked.length === 1 && api.getRowNode(ticked[0]);
      if (only) api.ensureNodeVisible(only);
    };
    api.addEventListener("rowDataUpdated", tick);
    api.addEventListener("selectionChanged", (/** @type {{source: string}} */ { source }) => {
      // When the rows change, Dash puts back the ticks that it last saw.
      if (source.startsWith("api") || source === "rowDataChanged") return restore();
      ticked = api.getSelectedRows().map((/** @type {{id: string}} */ { id }) => id);
      setProperty("rules-chosen.data", ticked);
      perform({ operation: "rules.choose", topic: null, arguments: { chosen: ticked } });
    });
    tick();
  }, notify);
  return {
    configure(config) {
      ticked = config.ticked ?? [];
      tick();
    },
  };
}
