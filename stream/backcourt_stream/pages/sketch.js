// The `move` of a shot: bytes in, places at any instant out. Time runs from 0 to 1, the release.

const STEPS_PER_METRE = 6;
const MARGIN_M = 1;
const ABSENT = 255;

const bytes = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
const slices = (list, size) =>
  Array.from({ length: list.length / size }, (_, i) => list.slice(i * size, (i + 1) * size));

function track(steps) {
  if (steps[0] === ABSENT) return null;
  return slices(
    [...steps].map((step) => step / STEPS_PER_METRE - MARGIN_M),
    2,
  );
}

/** A run without the wobble that the bytes' steps and the tracking give it. */
function evened(places) {
  const even = (place, i) =>
    places[i - 1] && places[i + 1]
      ? place.map((n, axis) => (places[i - 1][axis] + 2 * n + places[i + 1][axis]) / 4)
      : place;
  return places && places.map(even);
}

/** A place on a smooth curve (Catmull-Rom) through a track's places. */
export function placeAt(places, time) {
  const position = time * (places.length - 1);
  const [i, t] = [Math.floor(position), position % 1];
  const around = [-1, 0, 1, 2].map((k) => places[Math.min(Math.max(i + k, 0), places.length - 1)]);
  return [0, 1].map((axis) => {
    const [a, b, c, d] = around.map((place) => place[axis]);
    return b + (t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))) / 2;
  });
}

/** When the ball left one attacker and reached the next, as `{from, to, thrown, caught}`. */
function passesOf(holders) {
  const passes = [];
  let last = null;
  holders.forEach((slot, i) => {
    if (slot === null) return;
    const time = i / (holders.length - 1);
    if (last && last.slot !== slot) {
      passes.push({ from: last.slot, to: slot, thrown: last.time, caught: time });
    }
    last = { slot, time };
  });
  return passes;
}

/** Tracks are by slot, and null where a slot is empty or the ball was not tracked. */
export function openSketch({ attackers, shooter, players, ball, holder }) {
  const steps = bytes(players);
  const tracks = slices(steps, steps.length / (2 * attackers.length))
    .map(track)
    .map(evened);
  const [attack, defence] = slices(tracks, attackers.length);
  const holders = [...bytes(holder)].map((slot) => (attack[slot] ? slot : null));
  const flight = track(bytes(ball));
  if (flight && attack[shooter]) holders[holders.length - 1] = shooter;
  return { attack, defence, shooter, holders, ball: flight, passes: passesOf(holders) };
}
