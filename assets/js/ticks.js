/** Ties the ticks in the list of rules to the page's choice. */

/** @import { View } from "./types.js" */
import { perform } from "./acting.js";
import { notify, setProperty } from "./dom.js";

/** @returns {View} */
export function ruleTicks() {
  /** @type {string[]} */ let ticked = [];
  let tick = () => {};
  window.dash_ag_grid.getApiAsync("rules-grid").then((api) => {
    tick = () => {
      if (api.isDestroyed()) return;
      api.forEachNode((/** @type {any} */ node) => node.setSelected(ticked.includes(node.id)));
      if (ticked.length === 1 && api.getRowNode(ticked[0])) api.ensureNodeVisible(api.getRowNode(ticked[0]));
    };
    api.addEventListener("rowDataUpdated", tick);
    api.addEventListener("selectionChanged", (/** @type {{source: string}} */ { source }) => {
      if (source.startsWith("api") || source === "rowDataChanged") return;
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
