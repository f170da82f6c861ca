"""The dossier's pictures, as SVG in metres, with the attacked goal at the top.

Places come in canonical form. On the page they are complex numbers: right, and down.
"""

from collections.abc import Iterable, Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from backcourt_models.messages import Sketch
from backcourt_models.move import FRAME_MS, MOVE_FRAMES
from backcourt_models.sketch import ball_in, players_in
from backcourt_models.sport import POSITIONS, Sport
from backcourt_models.tactics.diagram import Diagram
from backcourt_offline.reports.court import markings

type Place = Sequence[float]
type Tally = tuple[int, int]
"""Successes, and tries."""

DEPTH_M = 15.5
"""From the end line to the bottom of a picture. Set attacks stay within it."""
PLAYER_M, STEP_M, HEAD_M = 0.72, 0.48, 0.7
"""The radius of a player and of a step's number, and the length of an arrow's head."""
MIRRORED = (5, 4, 2, 3, 1, 0, 6)
"""The slot that takes each part on the other flank."""
ZONE_SPOTS = {
    "left wing": (-7.9, 2.3),
    "left back": (-6.4, 9.8),
    "centre back": (0, 11.6),
    "line": (0, 5.6),
    "right back": (6.4, 9.8),
    "right wing": (7.9, 2.3),
}
"""Metres to the right of the goal, and from the end line."""
SIDES = ("left", "middle", "right")
"""The thirds of the goal, as the shooter sees them."""


class Court:
    """The attacked end, to draw on. With `mirror`, left and right change places."""

    def __init__(self, sport: Sport, label: str, *, depth: float = DEPTH_M, mirror: bool = False):
        self.sport, self.depth, self.mirror = sport, depth, mirror
        self.svg = Element("svg", {"role": "img", "aria-label": label})
        self._reach(0.8)
        self.add("rect", "floor", x=-sport.width / 2, width=sport.width, height=depth)
        for line in markings(sport.name):
            self.add("polyline", "marking", points=_points(complex(y, x) for x, y in line))

    def at(self, place: Place) -> complex:
        """Where a place is on the page. One that is too far out comes to the edge."""
        right = (self.sport.width / 2 - place[1]) * (-1 if self.mirror else 1)
        return complex(right, min(self.sport.length - place[0], self.depth - 0.4))

    def add(self, tag: str, style: str, inside: Element | None = None, **more: object) -> Element:
        values = {k: f"{v:.2f}" if isinstance(v, float) else str(v) for k, v in more.items()}
        return SubElement(self.svg if inside is None else inside, tag, values | {"class": style})

    def disc(self, style: str, at: complex, radius: float, label: str = "") -> Element:
        group = self.add("g", style, transform=f"translate({_points([at])})")
        SubElement(group, "circle", r=str(radius))
        if label:
            self.write(label, 0, 1.45 * radius / len(label) ** 0.6, group)
        return group

    def write(self, words: str, at: complex, size: float, inside: Element | None = None) -> None:
        self.add("text", "", inside, x=at.real, y=at.imag, **{"font-size": size}).text = words

    def arrow(self, style: str, path: Sequence[complex], head: float = HEAD_M) -> None:
        """The head points the way of the path's last stretch, and not of a last wobble."""
        last = max((i for i, at in enumerate(path) if abs(at - path[-1]) >= head), default=0)
        tip, group = path[-1], self.add("g", style)
        back = head * (path[last] - tip) / (abs(path[last] - tip) or 1)
        SubElement(group, "polyline", points=_points([*path[: last + 1], tip + back]))
        barbs = tip, tip + back * (1 + 0.33j), tip + back * (1 - 0.33j)
        SubElement(group, "polygon", points=_points(barbs))

    def shots(self, shots: Iterable[tuple[Place, str]], size: float) -> None:
        """Mark each place by its result: a dot for a goal, a cross for a miss, else a ring."""
        for place, result in shots:
            at = self.at(place)
            if result == "miss":
                ends = [
                    _points([at + 0.75 * size * end]) for end in (-1 - 1j, 1 + 1j, 1 - 1j, -1 + 1j)
                ]
                self.add("path", "miss", d="M{}L{}M{}L{}".format(*ends))
            else:
                style = "goal" if result == "goal" else "undecided"
                self.add("circle", style, cx=at.real, cy=at.imag, r=size)

    def zones(self, tallies: Mapping[str, Tally]) -> None:
        """Write each zone's tally in its place."""
        for zone, (hits, tries) in tallies.items():
            if zone in ZONE_SPOTS:
                at = complex(*ZONE_SPOTS[zone])
                self.add("rect", "zone", x=at.real - 2, y=at.imag - 1, width=4, height=2, rx=1)
                self.write(f"{hits}/{tries}", at, _size(tries))

    def goal(self, tallies: Mapping[str, Tally]) -> None:
        """Stand the goal above the court, each third filled by its share of the tries."""
        if not (total := sum(tries for _, tries in tallies.values())):
            return
        wide, high, foot = 5.6, 5.0, -1.3
        self._reach(high - foot + 0.3)
        for number, side in enumerate(SIDES):
            hits, tries = tallies.get(side, (0, 0))
            left, filled = wide * (number - 1.5), high * tries / total
            self.add("rect", "share", x=left, y=foot - filled, width=wide, height=filled)
            self.add("rect", "marking", x=left, y=foot - high, width=wide, height=high)
            self.write(
                f"{hits}/{tries}", complex(left + wide / 2, foot - high + 1.3), 1.3 * _size(total)
            )
        self.add("path", "posts", d=f"M{-1.5 * wide:.1f} {foot}v{-high}h{3 * wide:.1f}v{high}")

    def _reach(self, above: float) -> None:
        width = self.sport.width + 0.4
        self.svg.set("viewBox", f"{-width / 2:g} {-above:g} {width:g} {self.depth + above:g}")


def role(sport: Sport, slot: int, *, mirror: bool) -> str:
    """What the player in a slot is called. Basketball's have no fixed places."""
    if not sport.keeper:
        return "ABCDE"[slot]
    return POSITIONS[MIRRORED[slot] if mirror else slot] if slot < sport.outfield else "7"


def play_drawing(sport: Sport, diagram: Diagram, *, mirror: bool) -> tuple[Element, str]:
    """Draw a play with its steps numbered, and say them in words.

    The steps are the passes or, for a play that was learned without a ball, the runs.
    """
    furthest = max(sport.length - x for part in diagram.parts for x, _ in part.path)
    court = Court(sport, "The play", depth=max(DEPTH_M - 1, furthest + 1), mirror=mirror)
    paths = {part.slot: _smoothed(list(map(court.at, part.path))) for part in diagram.parts}
    runs = {part.slot: paths[part.slot] for part in diagram.parts if part.carries}
    names = {slot: role(sport, slot, mirror=mirror) for slot in paths}
    steps: list[tuple[list[complex], str]] = []
    for run in runs.values():
        court.arrow("run", _without_return(run))
    for each in diagram.passes:
        # A player who does not run is drawn in one place, so his passes begin and end there.
        start = paths[each.passer][each.thrown * (each.passer in runs)]
        end = paths[each.receiver][each.caught * (each.receiver in runs)]
        way = _between(start, end, [path[0] for path in paths.values()])
        court.arrow("pass", way, 0.75 * HEAD_M)
        steps.append((way, f"{names[each.passer]} to {names[each.receiver]}"))
    if not diagram.passes:
        by_start = sorted(runs, key=lambda slot: _sets_off(runs[slot]))
        steps = [(runs[slot], f"{names[slot]} runs") for slot in by_start]
    for slot, path in paths.items():
        court.disc("attacker" if slot in runs else "bystander", path[0], PLAYER_M, names[slot])
    taken = [path[0] for path in paths.values()] + [way[-1] for way, _ in steps]
    for number, (way, _) in enumerate(steps, 1):
        middle = way[len(way) // 4 : len(way) - len(way) // 4]
        taken.append(max(middle, key=lambda at: min(abs(at - other) for other in taken)))
        court.disc("step", taken[-1], STEP_M, str(number))
    told = (
        f"{number} {words}".replace(" ", "\N{NBSP}") for number, (_, words) in enumerate(steps, 1)
    )
    return court.svg, " · ".join(told)


def replay(sport: Sport, sketch: Sketch, id: str) -> Element:
    """Draw the moment of a shot and the ball's way to it. A tap plays the move, with no script."""
    court = Court(sport, "A replay of the move")
    court.svg.set("id", id)
    ball = [court.at(place) for place in ball_in(sketch).tolist()]
    court.add("polyline", "", court.add("g", "pass"), points=_points(ball))

    def move(style: str, path: Sequence[complex], radius: float, label: str = "") -> None:
        SubElement(
            court.disc(style, path[-1], radius, label),
            "animateTransform",
            attributeName="transform",
            type="translate",
            values=";".join(f"{at.real:.1f},{at.imag:.1f}" for at in path),
            dur=f"{MOVE_FRAMES * FRAME_MS}ms",
            begin=f"{id}.click",
        )

    for slot, track in reversed(list(enumerate(players_in(sketch)))):
        if track[-1, 0] > sport.length / 2:  # an empty slot has NaN
            path = [court.at(place) for place in track.tolist()]
            if slot >= sport.players:
                move("defender", path, 0.5)
            else:
                style = "shooter" if slot == sketch.shooter else "attacker"
                move(style, path, PLAYER_M, role(sport, slot, mirror=False))
    move("ball", [at - 0.6j for at in ball], 0.35)
    return court.svg


def _between(start: complex, end: complex, players: Sequence[complex]) -> list[complex]:
    """A pass's way. It bends a little, so that a pass and its return stay apart."""
    share = np.linspace(0, 1, 41)
    way = (start + (end - start) * (share + 0.3j * share * (1 - share))).tolist()
    ends = [at for at in players if min(abs(at - start), abs(at - end)) < PLAYER_M]
    free = [at for at in way if all(abs(at - player) > PLAYER_M + 0.1 for player in ends)]
    return free if len(free) > 1 else way


def _smoothed(path: list[complex]) -> list[complex]:
    """An average run wobbles, and a coach's pen does not."""
    for _ in range(2):
        inner = zip(path, path[1:], path[2:], strict=False)
        path = [path[0], *((a + 2 * b + c) / 4 for a, b, c in inner), path[-1]]
    return path


def _without_return(run: Sequence[complex]) -> Sequence[complex]:
    """A thrust that comes back to its start is drawn only as far as it goes."""
    furthest = int(np.abs(np.subtract(run, run[0])).argmax())
    return run[: furthest + 1] if abs(run[-1] - run[0]) < 0.6 * abs(run[furthest] - run[0]) else run


def _size(tries: int) -> float:
    """That of a tally's letters, so that it fits its place."""
    return 1.3 if tries < 100 else 0.95


def _sets_off(run: Sequence[complex]) -> int:
    return next((step for step, at in enumerate(run) if abs(at - run[0]) > 1), len(run))


def _points(points: Iterable[complex]) -> str:
    return " ".join(f"{at.real:.2f},{at.imag:.2f}" for at in points)
