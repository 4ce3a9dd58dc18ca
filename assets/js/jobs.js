/** The one card for a job: its progress with Cancel, or why it stopped with Run again. */

/** @import { Job } from "./types.js" */
import { button, el } from "./dom.js";

export const POLL_MS = 200;

/**
 * Create the card. Its `show` fills it with a job's present state.
 * @param {() => unknown} cancel
 * @param {() => unknown} [retry]
 */
export function jobCard(cancel, retry = () => {}) {
  const words = el("span", { role: "status" });
  const bar = el("progress", { max: 1, "aria-label": "Progress" });
  const stop = button("Cancel", cancel);
  const again = button("Run again", retry);
  const whole = el("pre", { class: "code", tabindex: 0 });
  const details = el("details", { class: "settings" }, el("summary", {}, "Details"), whole);
  const element = el("div", { class: "job" }, words, bar, stop, again, details);
  return {
    element,
    /** @param {Job} job */
    show(job) {
      if (words.textContent !== job.words) words.title = words.textContent = job.words;
      if (job.progress) bar.value = job.progress;
      else bar.removeAttribute("value");
      element.classList.toggle("queued", job.status === "queued");
      element.classList.toggle("stopped", !job.active);
      bar.hidden = stop.hidden = !job.active;
      again.hidden = job.active;
      details.hidden = !job.details;
      whole.textContent = job.details ?? "";
    },
  };
}
