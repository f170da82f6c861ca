// The one place that draws a court and the players on it. One SVG unit is one metre.

import { svg } from "./dom.js";

// Markings are those of one end: x from the end line, y from the court's long axis.
const line = (d, kind = "line") => svg("path", { d, class: kind });
const circle = (cx, r, kind = "line") => svg("circle", { cx, r, class: kind });

/** The points at `r` metres from the goal mouth, as far as they lie on the court. */
function aroundGoal(r) {
  const post = 1.5;
  const y = Math.min(post + r, 10);
  const x = Math.sqrt(r ** 2 - (y - post) ** 2);
  return `M${x} ${-y} A${r} ${r} 0 0 1 ${r} ${-post} V${post} A${r} ${r} 0 0 1 ${x} ${y}`;
}

const COURTS = {
  handball: {
    length: 40,
    width: 20,
    depths: { attack: 16, move: 15 },
    targetInset: 0,
    centreRadius: 2,
    end: () => [
      line(aroundGoal(6), "line area"),
      line(aroundGoal(9), "line dashed"),
      line("M7 -.5 v1 M4 -.075 v.15"), // the seven-metre line and the keeper's limit
      line("M15.5 9.85 v.3"), // the substitution line
      line("M0 -1.5 h-1 v3 h1", "line goal"),
    ],
  },
  basketball: {
    length: 28.65,
    width: 15.24,
    depths: { attack: 13.4, move: 12 },
    targetInset: 1.6,
    centreRadius: 1.83,
    end: () => [
      line("M0 -2.44 H5.79 V2.44 H0", "line area"),
      circle(5.79, 1.83),
      line("M0 -6.71 H4.32 A7.24 7.24 0 0 1 4.32 6.71 H0"), // three points
      line("M1.22 -1.22 H1.6 a1.22 1.22 0 0 1 0 2.44 H1.22"), // no charge
      line("M1.22 -.915 v1.83"), // the backboard
      circle(1.6, 0.23),
    ],
  },
};

const MARGIN = 1.2; // metres around the lines: room for a goal, or a player on the side line

const clamp = (value, high, edge) => Math.min(Math.max(value, edge), high - edge);

/** Push overlapping marks `{x, y, radius}` apart. One that is outside the view stands on its edge. */
export function spread(marks, [across, down], gap) {
  for (let round = 0; round < 40; round++) {
    marks.forEach((a, i) => {
      for (const b of marks.slice(0, i)) {
        const [dx, dy] = [a.x - b.x, a.y - b.y];
        const push = Math.max(0, a.radius + b.radius + gap - Math.hypot(dx, dy)) / 2;
        const angle = dx || dy ? Math.atan2(dy, dx) : i;
        a.x += push * Math.cos(angle);
        a.y += push * Math.sin(angle);
        b.x -= push * Math.cos(angle);
        b.y -= push * Math.sin(angle);
      }
    });
    for (const mark of marks) {
      [mark.x, mark.y] = [clamp(mark.x, across, mark.radius), clamp(mark.y, down, mark.radius)];
    }
  }
}

/**
 * An SVG court. The view "full" shows it as the feed describes it. The view "attack" shows the
 * end that canonical attacks run at, with its target on top, as a coach draws it. The view "move"
 * is the same end, cut closer.
 */
export class Court {
  constructor(sport, view = "full") {
    const { length, width, depths, targetInset, centreRadius, end } = COURTS[sport];
    const attack = view !== "full";
    Object.assign(this, { sport, length, width });
    /** What canonical attacks run at, in the feed's metres. */
    this.target = [length - targetInset, width / 2];
    /** The size of the part that is shown, across and down the screen. */
    this.size = attack ? [width, depths[view]] : [length, width];
    /** From the feed's metres, with y up, to the drawing's. */
    this.place = attack ? (x, y) => [width - y, length - x] : (x, y) => [x, width - y];
    /** Markers scale with the court, so they look the same in every sport. */
    this.unit = width / 20;
    /** Where to draw on the court. */
    this.layer = svg("g");

    const [across, down] = this.size;
    const floor = svg("rect", { width: across, height: down, class: "floor" });
    const markings = attack
      ? [
          svg("g", { transform: `translate(${width / 2} 0) rotate(90)` }, end()),
          line(`M0 ${down} V0 H${across} V${down}`),
        ]
      : [
          svg("g", { transform: `translate(0 ${width / 2})` }, end(), [
            circle(length / 2, centreRadius, "line area"),
          ]),
          svg("g", { transform: `translate(${length} ${width / 2}) scale(-1 1)` }, end()),
          line(`M0 0 H${length} V${width} H0 Z M${length / 2} 0 V${width}`),
        ];
    const [beside, below] = view === "move" ? [MARGIN / 2, 0] : [MARGIN, MARGIN];
    const viewBox = [-beside, -MARGIN, across + 2 * beside, down + MARGIN + below].join(" ");
    this.element = svg(
      "svg",
      { viewBox, class: `court ${sport}`, role: "img", "aria-label": `A ${sport} court` },
      floor,
      markings,
      this.layer,
    );
  }
}

/** A player. Teams differ in shape as well as colour: home is round, away is square. */
export function marker(kit, { name, shirt }, radius) {
  const half = kit === "home" ? 10 : 9.2; // about the same area
  const rx = kit === "home" ? half : 3.5;
  const box = { x: -half, y: -half, width: 2 * half, height: 2 * half, rx };
  // Drawn large and scaled down, because browsers round tiny font sizes.
  const body = svg(
    "g",
    { transform: `scale(${radius / 10})` },
    svg("rect", box),
    svg("text", { dy: "0.36em", "font-size": /^\d{0,2}$/.test(shirt) ? 11.5 : 9 }, shirt),
  );
  return svg("g", { class: `marker ${kit}` }, svg("title", {}, name), body);
}

/** A shooter's place, turned so that he attacks to the right. */
export function canonicalPlace({ shot: { x, y }, offence }, { length, width }) {
  const turned = x < length / 2 !== (offence?.reason === "own_half");
  return turned ? [length - x, width - y] : [x, y];
}

export function moveTo(element, [x, y]) {
  element.setAttribute("transform", `translate(${x.toFixed(3)} ${y.toFixed(3)})`);
}
