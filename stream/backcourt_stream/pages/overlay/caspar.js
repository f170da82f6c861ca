// The four functions that CasparCG calls on a template.

const TEAMS = ["", "home", "away"];
// CG ADD calls `update` as soon as the page has loaded, and `play` when it is wanted on air.
// PLAY [HTML] calls nothing at all, so a page that has heard nothing for this long shows itself.
const FIRST_CALL_MS = 1000;

/** Template data is JSON, or XML with a `componentData` for each field. */
function fields(data) {
  if (typeof data !== "string") return Object.entries(data ?? {});
  if (!data.trim().startsWith("<")) return Object.entries(JSON.parse(data || "{}"));
  const components = new DOMParser()
    .parseFromString(data, "text/xml")
    .querySelectorAll("componentData");
  return [...components].map((each) => [
    each.id,
    each.querySelector("data")?.getAttribute("value"),
  ]);
}

export function answerCaspar({ settings, play, changed }) {
  const calls = {
    play: () => play(true),
    stop: () => play(false),
    next() {
      const team = TEAMS[(TEAMS.indexOf(settings.get("team") ?? "") + 1) % TEAMS.length];
      calls.update({ team });
    },
    update(data) {
      for (const [name, value] of fields(data)) settings.set(name, value ?? "");
      changed();
    },
  };
  let called = false;
  for (const [name, call] of Object.entries(calls)) {
    window[name] = (data) => {
      called = true;
      call(data);
    };
  }
  if (window.caspar || settings.has("caspar")) {
    addEventListener("load", () => setTimeout(() => called || play(true), FIRST_CALL_MS));
  } else play(true);

  // In the frame of a launcher, which operator/launcher.js writes, the calls come as messages.
  if (parent === window) return;
  addEventListener("message", ({ source, data }) => {
    if (source === parent && Object.hasOwn(calls, data?.[0])) window[data[0]](data[1]);
  });
  parent.postMessage("running", "*");
}
