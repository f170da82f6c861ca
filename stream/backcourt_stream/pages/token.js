// This device's token: taken from a link or typed, and asked for again when it stops working.

import { html, write } from "./dom.js";
import { get, ownToken, refusals, setToken, tokenIn } from "./server.js";
import { sheet } from "./sheet.js";

const RETRY_MS = 1000;
const STORED = "backcourt-token";
const REFUSED = "The server does not accept that token.";

const pause = () => new Promise((again) => setTimeout(again, RETRY_MS));

/** What a token allows, or null if it is refused. Waits for a server that does not answer. */
async function scopesOf(token) {
  for (;;) {
    try {
      return await get("api/scopes", {}, undefined, token);
    } catch (error) {
      if (error.status < 500) return null;
      await pause();
    }
  }
}

/** Keep a token if the server accepts it, so that a wrong one never replaces a good one. */
async function adopt(token) {
  if (!(await scopesOf(token))) return false;
  localStorage.setItem(STORED, token);
  setToken(token);
  return true;
}

/** Take a link's token out of the address, where a photo would show it. */
function takeLinkedToken() {
  const url = new URL(location.href);
  const token = tokenIn(url.hash) ?? tokenIn(url.search);
  if (token === null) return null;
  url.searchParams.delete("token");
  if (tokenIn(url.hash) !== null) url.hash = "";
  history.replaceState(null, "", url);
  return token;
}

/** Ask for a token, and load the page again with it. Returns the sheet's element. */
export function askForToken(title, { problem = "", closable = true } = {}) {
  const field = html("input", { type: "password", required: "" });
  const answer = html("p", { class: "caution", role: "alert" }, problem);
  const form = html(
    "form",
    { class: "stack" },
    html("p", {}, "Scan the code under Join on a device that is in, or type a token."),
    html("label", {}, "Token", field),
    answer,
    html("button", { class: "primary" }, "Join"),
  );
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    write(answer, "Asking the server…");
    if (await adopt(field.value.trim())) return location.reload();
    write(answer, REFUSED);
    field.select();
  });
  const { element, body } = sheet(title, "narrow", { closable });
  body.append(form);
  field.focus();
  return element;
}

/** What this device may do. While that is nothing, a sheet asks for a token. */
async function ownScopes(problem) {
  let asking, scopes;
  while (!(scopes = await scopesOf(ownToken()))) {
    asking ??= askForToken("This server needs a token", { problem, closable: false });
    await pause(); // the server may be started again with the tokens that it had
  }
  asking?.remove();
  return scopes;
}

/** Return what this device may do. If that changes, the page loads again. */
export async function admission(tell) {
  const refuseLink = () => tell("The server does not accept the link's token.", "alarm");
  addEventListener("hashchange", async () => {
    const token = takeLinkedToken();
    if (token === null) return;
    if (await adopt(token)) location.reload();
    else refuseLink();
  });

  const linked = takeLinkedToken();
  if (linked && !localStorage.getItem(STORED)) localStorage.setItem(STORED, linked);
  setToken(localStorage.getItem(STORED));
  if (linked && !(await adopt(linked))) refuseLink();
  const scopes = await ownScopes(ownToken() ? REFUSED : "");

  const watch = () => refusals.addEventListener("refused", recheck, { once: true });
  async function recheck() {
    const now = await ownScopes("This device's token no longer works.");
    if (now.length === scopes.length) watch();
    else location.reload();
  }
  watch();
  return scopes;
}
