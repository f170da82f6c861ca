// The connection to the feed, which is opened again whenever it closes or stops answering.

import { socketAddress } from "../server.js";

const RETRY_MS = [250, 500, 1000, 2000]; // the last repeats: a bench cannot wait longer
const QUIET_MS = 1000; // far longer than any gap between frames
const LATE_MS = 1500; // for a ping's answer. With the quiet, less than it takes to blame the tracking
const PATIENCE_MS = 5000; // what a busy server on an arena's network may take
const MAX_PATIENCE_MS = 30_000; // a snapshot over a very slow network

/**
 * Call `onMessage` with each message, and `onStatus` with "open" or "lost". Each connection begins
 * with a snapshot of `match`. Returns a function that ends it all.
 */
export function connect({ match, onMessage, onStatus }) {
  let socket, timer;
  let failures = 0;

  function after(ms, step) {
    clearTimeout(timer);
    timer = setTimeout(step, ms);
  }

  function close() {
    clearTimeout(timer);
    socket.onclose = socket.onmessage = null;
    socket.close();
  }

  function giveUp() {
    close();
    onStatus("lost");
    after(RETRY_MS[Math.min(failures++, RETRY_MS.length - 1)], open);
  }

  // A network that vanishes closes no socket, and the server may well answer on another one. So
  // after a silence, ask on this very socket.
  function ping() {
    socket.send("ping");
    after(LATE_MS, () => {
      onStatus("lost");
      after(PATIENCE_MS, giveUp);
    });
  }

  function open() {
    socket = new WebSocket(socketAddress("feed", { match }));
    after(PATIENCE_MS, giveUp);
    socket.onopen = () => after(Math.min(PATIENCE_MS * (1 + failures), MAX_PATIENCE_MS), giveUp);
    socket.onclose = giveUp;
    socket.onmessage = ({ data }) => {
      failures = 0;
      after(QUIET_MS, ping);
      onStatus("open");
      const message = JSON.parse(data);
      if (message.type !== "pong") onMessage(message);
    };
  }

  open();
  return close;
}
