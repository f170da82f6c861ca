// A file that OBS or CasparCG loads from the disk. Neither tries an address again if the server was
// down, so the file does: it loads the overlay into a frame until the overlay says that it runs.

/** This runs in the file, and so may use nothing outside itself. */
function launch(address) {
  const RETRY_MS = 1000;
  const frame = document.querySelector("iframe");
  const waiting = []; // CasparCG's calls
  let running = false;

  function pass() {
    while (running && waiting.length) frame.contentWindow.postMessage(waiting.shift(), "*");
  }
  function load() {
    if (!running) frame.src = address + (window.caspar ? "&caspar" : "");
  }

  for (const name of ["play", "stop", "next", "update"]) {
    window[name] = (data) => pass(waiting.push([name, data]));
  }
  addEventListener("message", ({ source }) => {
    if (source !== frame.contentWindow) return;
    running = true;
    frame.style.visibility = "visible"; // never before, or an error page would be on air
    pass();
  });
  // CasparCG makes its calls once this file has loaded, which must not wait for the server.
  addEventListener("load", () => {
    frame.addEventListener("load", () => setTimeout(load, RETRY_MS));
    setTimeout(load);
  });
}

export function launcher(url) {
  const page = `<!doctype html>
<meta charset="utf-8" />
<title>Overlay · Backcourt</title>
<iframe style="position: fixed; inset: 0; width: 100%; height: 100%; border: 0; visibility: hidden"></iframe>
<script>(${launch})(${JSON.stringify(url.href)})</script>
`;
  return new Blob([page], { type: "text/html" });
}
