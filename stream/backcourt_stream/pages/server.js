// Requests to the server that sent the page, with this device's token.

const ROOT = new URL(".", import.meta.url);
const PATIENCE_MS = 30_000; // saving a season's model takes a while

/** The token in an address's query or fragment, or null. */
export const tokenIn = (text) => new URLSearchParams(text.slice(1)).get("token");

let token = tokenIn(location.hash) ?? tokenIn(location.search);
export const ownToken = () => token;
export const setToken = (next) => (token = next);

/** It has a "refused" event whenever the server turns a request away. */
export const refusals = new EventTarget();

/** An address on the server. Parameters without a value are left out. */
export function address(path, parameters = {}) {
  const url = new URL(path, ROOT);
  for (const [name, value] of Object.entries(parameters)) {
    if (value != null && value !== "") url.searchParams.set(name, value);
  }
  return url;
}

/** A websocket cannot send a header. */
export const socketAddress = (path, parameters) =>
  address(path, { ...parameters, token }).href.replace("http", "ws");

async function request(url, options, patienceMs = PATIENCE_MS, shown = token) {
  const headers = shown ? { Authorization: `Bearer ${encodeURIComponent(shown)}` } : {};
  const signal = AbortSignal.timeout(patienceMs);
  const answer = await fetch(url, { ...options, headers, signal }).catch(() => {
    throw new Error("the server does not answer");
  });
  const text = await answer.text();
  if (answer.ok) return text ? JSON.parse(text) : null;
  if (answer.status === 403) refusals.dispatchEvent(new Event("refused"));
  const reason = answer.status === 403 ? "this device's token does not allow that" : text.trim();
  throw Object.assign(new Error(reason), { status: answer.status });
}

/** Both throw an Error that is fit to show, with the answer's `status` if there was one. */
export const get = (path, parameters, patienceMs, otherToken) =>
  request(address(path, parameters), {}, patienceMs, otherToken);
export const post = (path, body, patienceMs) =>
  request(address(path), { method: "POST", body: JSON.stringify(body) }, patienceMs);
