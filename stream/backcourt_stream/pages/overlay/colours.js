// The teams' colours from the address, kept readable on the dark graphics.

const DARKEST = 0.12; // luminance; a navy or black shirt is lightened to this, to show at all
const LIGHT = 0.2; // from here on, dark numbers read better on it than white ones

const linear = (byte) => (byte / 255) ** 2.2;
const luminance = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b);

/** Red, green and blue of hex digits or any CSS colour, or null. */
function channels(text) {
  const colour = /^([\da-f]{3}){1,2}$/i.test(text) ? `#${text}` : text;
  if (!CSS.supports("color", colour)) return null;
  const canvas = document.createElement("canvas").getContext("2d");
  canvas.fillStyle = colour;
  canvas.fillRect(0, 0, 1, 1);
  return [...canvas.getImageData(0, 0, 1, 1).data.slice(0, 3)];
}

export function wear(settings) {
  const { style } = document.documentElement;
  for (const kit of ["home", "away"]) {
    let rgb = channels(settings.get(kit) ?? "");
    while (rgb && luminance(rgb) < DARKEST) rgb = rgb.map((byte) => Math.min(255, byte * 1.1 + 3));
    style.setProperty(`--${kit}`, rgb ? `rgb(${rgb.map(Math.round)})` : "");
    style.setProperty(`--${kit}-ink`, rgb && luminance(rgb) < LIGHT ? "white" : "");
  }
}
