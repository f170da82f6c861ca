// The connection to the feed, kept open for as long as the page lives.

import { address, socketAddress } from "../server.js";

const RETRY_MS = [250, 500, 1000, 2000]; // the last repeats: a bench cannot wait longer
const QUIET_MS = 3000; // far longer than any gap between frames
const ANSWER_MS = 5000; // what a busy server on an arena's network may take

/**
 * Call `onMessage` with each message, and `onStatus` with "open" or "lost".
 * After each "open", the feed sends `match`, or without one every match, again as a snapshot.
 */
export function connect({ match, onMessage, onStatus }) {
  let failures = 0;

  function open() {
    const socket = new WebSocket(socketAddress("feed", { match }));
    let watchdog = setTimeout(giveUp, ANSWER_MS);
    let abandoned = false;

    function giveUp() {
      if (abandoned) return;
      abandoned = true;
      clearTimeout(watchdog);
      socket.close();
      onStatus("lost");
      setTimeout(open, RETRY_MS[Math.min(failures++, RETRY_MS.length - 1)]);
    }

    // A network that vanishes closes no socket, and scripts cannot see pings. So after a
    // silence, ask whether the server is still there.
    function watch() {
      clearTimeout(watchdog);
      if (abandoned) return;
      watchdog = setTimeout(() => {
        const options = { cache: "no-store", signal: AbortSignal.timeout(ANSWER_MS) };
        fetch(address("healthz"), options).then(watch, giveUp);
      }, QUIET_MS);
    }

    socket.onclose = giveUp;
    socket.onopen = () => {
      failures = 0;
      watch();
      onStatus("open");
    };
    socket.onmessage = (event) => {
      watch();
      onMessage(JSON.parse(event.data));
    };
  }

  open();
}
