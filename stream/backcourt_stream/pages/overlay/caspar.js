// The four functions that CasparCG calls on a template.

const TEAMS = ["", "home", "away"];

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
  window.play = () => play(true);
  window.stop = () => play(false);
  window.next = () => {
    const team = TEAMS[(TEAMS.indexOf(settings.get("team") ?? "") + 1) % TEAMS.length];
    window.update({ team });
  };
  window.update = (data) => {
    for (const [name, value] of fields(data)) settings.set(name, value ?? "");
    changed();
  };
}
