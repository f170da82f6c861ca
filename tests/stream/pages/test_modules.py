"""The modules that pages share, each run in Chromium on values that are known."""

import pytest

from tests.stream.api.club import serve


@pytest.fixture(scope="module")
def server():
    with serve(None) as server:
        yield server


@pytest.fixture
def run(page, server):
    """Call a function of a module's exports and one argument."""
    page.goto(server.url)
    return lambda module, function, argument=None: page.evaluate(
        f"async (argument) => ({function})(await import('./{module}'), argument)", argument
    )


def message(type, id, revision=0, t_ms=0, **fields):
    return {"type": type, "id": id, "match": "m", "t_ms": t_ms, "revision": revision, **fields}


def test_revisions_replace_and_retractions_remove_until_a_message_comes_back(run):
    def after(*messages):
        function = """({Match}, messages) => {
            const match = new Match("m");
            messages.forEach((message) => match.apply(message));
            return match.shots().flatMap(Object.values);
        }"""
        return run("store.js", function, list(messages))

    shot, goal = message("shot", "s"), message("shot", "s", 1, outcome="goal")
    earlier = message("shot", "e", t_ms=-5)
    offence = message("recognition", "r", shot="s", side="offence")
    retraction = message("retraction", "x", of="s")

    assert after(shot, offence, goal, earlier) == [earlier, goal, offence]
    assert after(earlier, shot, offence, retraction) == [earlier]
    assert after(shot, offence, retraction, goal) == [goal, offence]
    assert after(message("snapshot", "all", messages=[earlier])) == [earlier]


def test_a_play_is_joined_to_what_came_of_it(run):
    function = """async ({actionsIn}, messages) => {
        const match = new (await import("./store.js")).Match("m");
        messages.forEach((message) => match.apply(message));
        return actionsIn(match).map(({id, shot, ending}) => [id, shot?.id ?? ending]);
    }"""

    def after(*messages):
        return dict(run("bench/actions.js", function, list(messages)))

    def shot(play):
        seen = message("recognition", "r", shot="s", side="offence", play=play)
        return message("shot", "s", t_ms=7000, team="a"), seen

    play, ball = message("play", "p", team="a", end_ms=5000), message("pass", "x", t_ms=6000)
    lost = message("possession", "l", t_ms=7000, team="a", ended="turnover")
    assert after(play, ball) == {"p": None}
    assert after(play, ball, lost) == {"p": "no shot"}
    assert after(play, play | {"id": "no ball", "t_ms": 9000}) == {"p": None, "no ball": None}
    assert after(play, lost | {"tactic": "O1", "play": "p"}) == {"p": "turnover"}
    assert after(play, *shot("p")) == {"p": "s"}
    assert after(play, *shot(None)) == {"p": None, "s": "s"}
    assert after(play, *shot("p"), message("retraction", "x", of="p")) == {"s": "s"}


def test_a_card_follows_its_plays_revisions(run):
    function = """async ({ActionList}, messages) => {
        const match = new (await import("./store.js")).Match("m");
        const list = new ActionList(document.createElement("ol"), {match, scopes: []});
        return messages.map((message) => {
            match.apply(message);
            list.draw();
            return list.element.textContent;
        });
    }"""
    play = message("play", "p", team="a", tactic="O1", name="Wall", flank="left", confidence=0.8)
    play |= {"end_ms": 5000, "carriers": ["7"], "situation": None, "clock_ms": None}
    revised = play | {"revision": 1, "name": "Piston", "flank": "right", "carriers": ["7", "9"]}
    assert run(
        "bench/actions.js", function, [play, revised, message("retraction", "x", of="p")]
    ) == [
        "WallRun by7Left side · confidence 0.80",
        "PistonRun by79Right side · confidence 0.80",
        "",
    ]


def test_a_diagram_is_mirrored_for_the_other_flank(run):
    function = """({playDiagram}, diagram) => ["left", "right"].map((flank) => {
        const player = playDiagram("handball", diagram, {flank}).querySelector(".carrier");
        return [player.textContent, player.getAttribute("transform")];
    })"""
    wing = {"slot": 0, "carries": True, "path": [[38, 19], [33, 12]]}
    assert run("diagram.js", function, {"parts": [wing], "ball": [], "shots": []}) == [
        ["LW", "translate(1.000 2.000)"],
        ["RW", "translate(19.000 2.000)"],
    ]


def test_players_glide_between_frames_but_not_across_a_cut(run):
    function = """({Motion}, t_ms) => {
        const motion = new Motion();
        motion.add({t_ms: 0, players: [["a", "7", 10, 5]], ball: null});
        motion.add({t_ms, players: [["a", "7", 11, 5]], ball: null});
        return Array.from({length: 90}, () => [...motion.advance(16).players.values()][0].xy[0]);
    }"""
    glide = run("bench/motion.js", function, 200)
    assert glide == sorted(set(glide))
    assert 10 < glide[0] < 10.2
    assert glide[-1] == pytest.approx(11, abs=0.001)
    assert set(run("bench/motion.js", function, 60_000)) == {11}


@pytest.mark.parametrize(("line", "metres"), [(".area", 6), (".dashed", 9)])
def test_handball_lines_keep_their_distance_from_the_goal(run, line, metres):
    function = """({Court}, line) => {
        const path = new Court("handball").element.querySelector(line);
        return Array.from({length: 41}, (_, i) => {
            const {x, y} = path.getPointAtLength(path.getTotalLength() * i / 40);
            return Math.hypot(x, Math.max(0, Math.abs(y) - 1.5));
        });
    }"""
    assert run("court.js", function, line) == pytest.approx([metres] * 41, abs=0.02)


def test_the_attackers_left_is_up_on_the_court_and_left_in_the_attack_view(run):
    function = "({Court}) => ['full', 'attack'].map((v) => new Court('handball', v).place(38, 19))"
    assert run("court.js", function) == [[38, 1], [1, 2]]
