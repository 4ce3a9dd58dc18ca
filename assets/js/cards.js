/** Tells the cards when to draw again, and knows which are behind. components/widgets/cards.py is the other side. */

/** @import { CardState, Job } from "./types.js" */
import { request } from "./api.js";
import { el, fill, notify, setProperty } from "./dom.js";
import { announce, events, queue } from "./edits.js";
import { jobCard, POLL_MS } from "./jobs.js";

const LOOKS_BEFORE_ASKING = 16;

/**
 * The last signal on each topic, on this page.
 * @type {Map<string, number>}
 */
const signalled = new Map();
let serial = 0;

/**
 * Tell the cards on a topic to draw again.
 * @param {string} topic
 * @param {object} [facts]
 */
export function signal(topic, facts = {}) {
  if (!document.querySelector("[data-analysis]")) return;
  signalled.set(topic, ++serial);
  setProperty(`changed-${topic}.data`, { serial, ...facts });
  announce("signal", topic);
}

/** Have the server lay out the whole page again. */
export function layOutAnew() {
  setProperty("lay-out-anew.data", ++serial);
}

/** One card's status: whether it is up to date, and the progress of its jobs. */
class Card {
  /** @type {CardState | undefined} */
  state;
  /** Whether it has been told that a job has moved on, and is not yet drawn again. */
  told = false;
  config = "";
  /** For how many looks it has been due without being drawn. */
  #overdue = 0;
  #job = jobCard(
    () => request("jobs/cancel", this.#shown(true)).catch(notify),
    () => request("jobs/retry", this.#shown(false)).then(() => signal("page"), notify),
  );

  /** @param {HTMLElement} element */
  constructor(element) {
    this.element = element;
    /** @type {{name: string, topics: string[], answers: string[]}} */
    this.about = JSON.parse(element.dataset.card ?? "");
  }

  /** Whether an edit has been stored since it was drawn. */
  get behind() {
    return this.about.topics.some((topic) => (signalled.get(topic) ?? 0) > (this.state?.seen ?? 0));
  }

  /** The card's jobs that are queued or running. */
  get active() {
    return this.state?.jobs.filter((job) => job.active) ?? [];
  }

  /** @param {boolean} active */
  #shown = (active) => this.state?.jobs.filter((job) => job.shown && job.active === active).map((job) => job.id);

  /**
   * Take the state that the server has just drawn the card with.
   * @param {string} config
   */
  update(config) {
    Object.assign(this, { config, state: JSON.parse(config), told: false });
    if (this.state?.stale) layOutAnew();
  }

  /** Ask for the card again if its request was lost, since Dash gives up on one that fails. */
  askAgainIfLost() {
    const lost = (!this.state || this.behind || this.told) && !this.element.dataset.dashIsLoading;
    this.#overdue = lost ? this.#overdue + 1 : 0;
    if (lost && this.#overdue % LOOKS_BEFORE_ASKING === 0) setProperty(`${this.about.name}-again.data`, ++serial);
  }

  /**
   * Show the latest progress of the card's jobs, and ask for a redraw once one has a result.
   * @param {Record<string, Job>} latest
   */
  watch(latest) {
    for (const job of this.active) {
      const now = latest[job.id];
      if (!this.told && (!now?.active || (job.partial && now.updates !== job.updates))) {
        this.told = true;
        setProperty(`${this.about.name}-again.data`, ++serial);
      }
      if (now?.active) Object.assign(job, { status: now.status, words: now.words, progress: now.progress });
    }
    this.show();
  }

  /** Show the card's problem or its job, if it has one. */
  show() {
    const shown = this.state?.jobs.filter((job) => job.shown) ?? [];
    const job = shown.find(({ active }) => active) ?? shown[0];
    const problem = this.state?.problem;
    if (problem) {
      const first = [...cards.values()].find((card) => card.state?.problem === problem);
      return fill(this.element, first === this && el("p", { class: "problem" }, problem));
    }
    if (!job) return fill(this.element);
    if (this.#job.element.parentNode !== this.element) fill(this.element, this.#job.element);
    this.#job.show(job);
  }
}

/** @type {Map<HTMLElement, Card>} */
export const cards = new Map();

/** Match the list of cards to the elements on the page, and read their new states. */
export function synchroniseCards() {
  let changed = false;
  /** @type {CardState | undefined} */
  let latest;
  for (const element of cards.keys()) {
    if (!element.isConnected) changed = cards.delete(element);
  }
  if (!cards.size) signalled.clear();
  for (const element of document.querySelectorAll("[data-card]")) {
    if (!(element instanceof HTMLElement)) continue;
    const card = cards.get(element) ?? new Card(element);
    changed ||= !cards.has(element) || card.config !== (element.dataset.config ?? "");
    cards.set(element, card);
    if (!element.dataset.config || card.config === element.dataset.config) continue;
    card.update(element.dataset.config);
    latest = card.state;
  }
  if (!changed) return;
  for (const card of cards.values()) card.show();
  // An edit of this tab's own that is under way will send its signal itself.
  if (latest && !queue.length) catchUp(latest.changes);
  announce("change");
}

/**
 * Redraw the cards that another tab's edit has outdated, so that it does not show in one and lack in the next.
 * @param {CardState["changes"]} changes
 */
export function catchUp(changes) {
  for (const card of cards.values()) {
    for (const topic of card.about.topics) {
      if (card.state && !card.behind && (card.state.changes[topic] ?? 0) < (changes[topic] ?? 0)) {
        announce("elsewhere");
        signal(topic);
      }
    }
  }
}

/** Whether every card is up to date. */
export const isDrawn = () => [...cards.values()].every((card) => card.state && !card.behind);

/**
 * Wait until every card is up to date.
 * @returns {Promise<void>}
 */
export function allDrawn() {
  return new Promise((resolve) => {
    const look = () => (isDrawn() ? resolve() : events.addEventListener("change", look, { once: true }));
    look();
  });
}

/** Poll the jobs of all cards with one request, for as long as the app is open. */
export async function watchJobs() {
  for (const card of cards.values()) card.askAgainIfLost();
  const waiting = [...cards.values()].filter((card) => card.active.length).map((card) => ({ card, ...card }));
  const jobs = waiting.flatMap(({ card }) => card.active);
  if (jobs.length) {
    const ids = [...new Set(jobs.map((job) => job.id))];
    const latest = await request("jobs", ids)
      .then((response) => response.json())
      .catch(({ message }) => Object.fromEntries(jobs.map((job) => [job.id, { ...job, words: message }])));
    for (const { card, state } of waiting) {
      if (card.element.isConnected && card.state === state) card.watch(latest);
    }
  }
  setTimeout(watchJobs, POLL_MS);
}
