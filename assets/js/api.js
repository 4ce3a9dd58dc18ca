/** The server's private routes. */

export const ROOT = "/_surelens";

/**
 * A GET or, with a body, a POST. A refusal is thrown with the server's own words.
 * @param {string} path @param {unknown} [body]
 */
export async function request(path, body) {
  const json = JSON.stringify(body);
  // `keepalive` lets a save outlive a reload, but browsers allow it only for small bodies.
  const post = {
    method: "POST",
    body: json,
    headers: { "Content-Type": "application/json" },
    keepalive: json?.length < 20_000,
  };
  const response = await fetch(`${ROOT}/${path}`, body === undefined ? {} : post).catch(() => {
    throw new Error("Surelens does not answer. Is it still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * A function that saves values one at a time, skipping those that a newer one has overtaken.
 * @param {string} path @param {(error: unknown) => void} failed
 */
export function saver(path, failed) {
  let queue = Promise.resolve();
  /** @type {unknown} */
  let latest;
  return (/** @type {unknown} */ value) => {
    latest = value;
    queue = queue.then(async () => void (latest === value && (await request(path, value)))).catch(failed);
  };
}
