// Requests to the server that sent the page, with this device's token.

const ROOT = new URL(".", import.meta.url);
const PATIENCE_MS = 30_000; // saving a season's model takes a while
const STORED = "backcourt-token";

const inAddress = (text) => new URLSearchParams(text.slice(1)).get("token");
let token = inAddress(location.hash) ?? inAddress(location.search);

/** Move the token from the address, where a photo would show it, to the device's storage. */
export function keepToken() {
  if (token === null) token = localStorage.getItem(STORED);
  else {
    localStorage.setItem(STORED, token);
    const url = new URL(location.href);
    url.searchParams.delete("token");
    if (inAddress(url.hash)) url.hash = "";
    history.replaceState(null, "", url);
  }
}

export const ownToken = () => token;

export function useToken(typed) {
  localStorage.setItem(STORED, typed);
  location.reload();
}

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

async function request(url, options, patienceMs = PATIENCE_MS) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const signal = AbortSignal.timeout(patienceMs);
  const answer = await fetch(url, { ...options, headers, signal }).catch(() => {
    throw new Error("the server does not answer");
  });
  const text = await answer.text();
  if (answer.ok) return text ? JSON.parse(text) : null;
  const reason = answer.status === 403 ? "this device's token does not allow that" : text.trim();
  throw Object.assign(new Error(reason), { status: answer.status });
}

/** Both throw an Error that is fit to show, with the answer's `status` if there was one. */
export const get = (path, parameters, patienceMs) =>
  request(address(path, parameters), {}, patienceMs);
export const post = (path, body) =>
  request(address(path), { method: "POST", body: JSON.stringify(body) });
