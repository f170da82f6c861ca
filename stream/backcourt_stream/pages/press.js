// Keeps the screen still under a finger. A control that is redrawn during a press loses it, and one
// that leaves between the two halves of a double tap hands the second to whatever takes its place.

const LONGEST_PRESS_MS = 3000; // longer than this is a hand that rests on the tablet
const CLICK_MS = 350; // how long after the finger lifts a tablet may send the click
const DOUBLE_TAP_MS = 500;
const CHECK_MS = 50;

let pressedUntil = 0;
let steadyUntil = 0;
let tapped = null;
let isSecondTap = false;

const holds = { pointerdown: LONGEST_PRESS_MS, pointerup: CLICK_MS, pointercancel: 0, click: 0 };
for (const [type, ms] of Object.entries(holds)) {
  addEventListener(type, () => (pressedUntil = performance.now() + ms), true);
}
addEventListener(
  "click",
  ({ target }) => {
    isSecondTap = target === tapped && performance.now() < steadyUntil;
    tapped = target;
  },
  true,
);

/** Whether nothing that can be pressed may be redrawn or moved just now. */
export const isHeld = () => performance.now() < Math.max(pressedUntil, steadyUntil);

export async function released() {
  while (isHeld()) await new Promise((again) => setTimeout(again, CHECK_MS));
}

/** Wrap what a button does if that moves or replaces the button. A double tap then does it once. */
export const steady =
  (action) =>
  (...values) => {
    steadyUntil = performance.now() + DOUBLE_TAP_MS;
    if (!isSecondTap) action(...values);
  };
