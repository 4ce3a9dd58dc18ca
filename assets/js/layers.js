/** Columns that the server computes, such as a projection. Some take a job, which can be watched and cancelled. */

/** @import { Layer } from "./types.js" */
import { request } from "./api.js";
import { notify } from "./dom.js";
import { jobCard, POLL_MS } from "./jobs.js";

export class Layers {
  /** @type {Map<string, Promise<Layer>>} */ #asked = new Map();
  #path;
  #size;

  /** @param {string} path @param {number} size */
  constructor(path, size) {
    this.#path = path;
    this.#size = size;
  }

  /** Rejects if the job fails or is cancelled; asking again then runs it again. @param {string} name */
  get(name) {
    const layer = this.#asked.get(name) ?? this.#fetch(name);
    this.#asked.set(name, layer);
    layer.catch(() => this.#asked.get(name) === layer && this.#asked.delete(name));
    return layer;
  }

  /** @param {string} name @param {Layer} layer */
  put(name, layer) {
    this.#asked.set(name, Promise.resolve(layer));
  }

  /** @param {string[]} names */
  forget(names) {
    for (const name of names) this.#asked.delete(name);
  }

  /** @param {string} name @returns {Promise<Layer>} */
  async #fetch(name) {
    const path = `${this.#path}/layers/${name}`;
    let response = await request(path, { start: true });
    /** @type {ReturnType<typeof jobCard> | undefined} */
    let card;
    try {
      while (response.status === 202) {
        const job = await response.json();
        card ??= cornerCard(job.id);
        card.show(job);
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
        response = await request(path, { start: false });
      }
    } finally {
      card?.element.remove();
    }
    const buffer = await response.arrayBuffer();
    const bytes = this.#size * Float64Array.BYTES_PER_ELEMENT;
    const columns = Array.from(
      { length: buffer.byteLength / bytes },
      (_, i) => new Float64Array(buffer, i * bytes, this.#size),
    );
    return { columns, facts: JSON.parse(response.headers.get("Surelens-Facts") ?? "{}") };
  }
}

/** It stays through a change of page, as its job does. @param {string} job */
function cornerCard(job) {
  const card = jobCard(() => request("jobs/cancel", [job]).catch(notify));
  card.element.classList.add("card");
  document.getElementById("background-jobs")?.append(card.element);
  return card;
}
