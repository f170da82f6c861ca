"""The modules that pages share, each run in Chromium on values that are known."""

import pytest

from tests.stream.desk.club import serve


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


def test_revisions_replace_retractions_remove_and_snapshots_start_afresh(run):
    def after(*messages):
        function = """({Store}, messages) => {
            const store = new Store();
            const match = messages.map((message) => store.apply(message)).at(-1);
            return [...match.all("shot"), ...match.all("recognition")];
        }"""
        return run("store.js", function, list(messages))

    shot, goal = message("shot", "s"), message("shot", "s", 1, outcome="goal")
    earlier = message("shot", "e", t_ms=-5)
    offence = message("recognition", "r", shot="s", side="offence")
    retraction = message("retraction", "x", of="s")

    assert after(shot, offence, goal, shot, earlier) == [earlier, goal, offence]
    assert after(earlier, shot, offence, retraction, shot) == [earlier]
    assert after(shot, offence, retraction, goal) == [goal, offence]
    assert after(shot, message("snapshot", "all", messages=[earlier])) == [earlier]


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


def test_the_last_ten_minutes_are_ten_of_play(run):
    function = """async ({selection}, messages) => {
        const match = new (await import("./store.js")).Match("m");
        messages.forEach((message) => match.apply(message));
        const {attacks, turnovers} = selection(match, {recent: true, situation: null});
        return [...attacks.map(({shot}) => shot), ...turnovers].map(({id}) => id);
    }"""
    minute = 60_000  # and the break lasts from minute 30 to minute 45
    messages = [
        message("shot", "too early", t_ms=22 * minute, clock_ms=22 * minute),
        message("possession", "lost too early", t_ms=23 * minute, ended="turnover"),
        message("possession", "lost", t_ms=25 * minute, ended="turnover"),
        message("shot", "first half", t_ms=27 * minute, clock_ms=27 * minute),
        message("shot", "second half", t_ms=47 * minute, clock_ms=32 * minute),
        message("match_state", "s", t_ms=49 * minute, clock_ms=34 * minute, players=[]),
    ]
    assert run("bench/tally.js", function, messages) == ["first half", "second half", "lost"]
