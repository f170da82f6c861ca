"""`ingest` and `replay` send what is missing at the other end, or fail."""

import asyncio
import os
import shutil
from contextlib import ExitStack, nullcontext, suppress
from itertools import batched
from urllib.parse import urlsplit

import pytest
from anyio.from_thread import start_blocking_portal

from backcourt_models.errors import InputError
from backcourt_models.records import MatchEnd
from backcourt_offline.analysis import analyze
from backcourt_offline.simulator import Settings, simulate_match, write_match
from backcourt_stream.kafka.feed_relay import relaying
from backcourt_stream.kafka.topics import KafkaSettings, Topics
from backcourt_stream.kafka.worker import working
from backcourt_stream.runtime.lifetime import running
from backcourt_stream.runtime.serve import serving
from backcourt_stream.sources import replay as replaying
from backcourt_stream.sources.ingest import delivery, follower
from backcourt_stream.sources.matches import read_matches
from backcourt_stream.sources.replay import replay
from backcourt_stream.sources.sender import MatchLostError, sending
from tests.needs import TIMEOUT
from tests.ports import spare_port
from tests.stream.matchday import plain, renamed, unique
from tests.stream.processes import Server, eventually, news, receive, until_ended
from tests.stream.sources.ingest.test_command import ingesting
from tests.stream.sources.ingest.test_follower import assert_as_read, drill, text


def snapshot(server, match):
    with server.socket(f"/feed?match={match}") as client:
        return receive(client)["messages"]


def standing(messages):
    """The last revision of each message that was not retracted."""
    latest = {message["id"]: message for message in messages}
    gone = {message["of"] for message in messages if message["type"] == "retraction"}
    kinds = ("shot", "pass", "match_state")
    return {id: m for id, m in latest.items() if id not in gone and m["type"] in kinds}


async def has_shown(server, match, t_ms):
    def wait():
        with server.socket(f"/feed?match={match}") as client:
            while (said := receive(client))["type"] != "frame" or said["t_ms"] < t_ms - 500:
                pass

    await asyncio.to_thread(wait)


def time_of(row):
    return int(row.split(b";")[0])


@pytest.mark.parametrize("name", ["derby.csv.1", "derby.csv-20250830", "derby.1.csv"])
def test_rows_that_were_rotated_away_during_a_stop_are_sent(live, tmp_path, name):
    folder, rows = live.path, drill(0, 20_000)
    (folder / "derby.csv.9").write_bytes(text(drill(0, 9000, teams="CD")))  # last week's
    os.utime(folder / "derby.csv.9", (0, 0))
    (file := folder / "derby.csv").write_bytes(text(rows[:800]))
    live.path = file
    live.restart()
    while live.follower.step():
        pass
    file.write_bytes(text(rows[:1600]))
    file.rename(folder / "derby.csv.2")
    (folder / name).write_bytes(text(rows[1600:2400]))
    file.write_bytes(text(rows[2400:]))
    live.restart()
    assert_as_read(live.finished(), tmp_path, rows)
    assert live.journal.notes.unread_ms == []


def test_rows_that_are_gone_after_a_stop_fail_the_run(played, served, ingest, tmp_path):
    async def scenario():
        file, third = tmp_path / "derby.csv", len(played.rows) // 3
        file.write_bytes(played.header + b"".join(played.rows[:third]))
        async with running(ingest(file, end_after_s=3600)):
            await has_shown(served, ingest.match, time_of(played.rows[third]))
        file.write_bytes(played.header + b"".join(played.rows[2 * third :]))
        with pytest.raises(
            InputError, match=f"positions from .* to {time_of(played.rows[2 * third])}"
        ):
            await ingest(file)

    asyncio.run(scenario())


@pytest.fixture(params=["served", "over_kafka"])
def destination(request, served):
    """A feed, and the options that send to it."""
    if request.param == "served":
        yield served, {"to": served.url}
        return
    to, settings = f"kafka://{request.getfixturevalue('kafka')}", KafkaSettings(unique())
    topics = Topics.at(to, settings)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(relaying(topics, port=0)) as feed,
        portal.wrap_async_context_manager(working(None, topics, port=0, checkpoint_s=20)),
    ):
        yield Server(None, feed.url), {"to": to, "kafka": settings}


def test_a_match_that_a_replay_has_replaced_is_sent_again(played, destination, ingest, tmp_path):
    (feed, options), file, half = destination, tmp_path / "derby.csv", len(played.rows) // 2
    older = renamed(simulate_match(2, Settings(minutes=1)).recording, ingest.match)

    async def scenario():
        file.write_bytes(played.header + b"".join(played.rows[:half]))
        async with running(ingest(file, end_after_s=3600, **options)):
            await has_shown(feed, ingest.match, time_of(played.rows[half]))
            with suppress(MatchLostError):
                await replay(older.records(), speed=0, **options)
            with file.open("ab") as growing:
                growing.write(b"".join(played.rows[half:]))
            await has_shown(feed, ingest.match, time_of(played.rows[-1]))
        assert await ingest(file, **options) == "arrived"
        assert await ingest(file, **options) == "ended before"

    asyncio.run(scenario())
    expected = standing(plain(analyze(renamed(read_matches(file)[0], ingest.match))))
    eventually(lambda: standing(snapshot(feed, ingest.match)) == expected)


def test_a_sender_that_keeps_taking_the_id_fails_the_run(served, ingest, tmp_path, monkeypatch):
    monkeypatch.setattr(delivery, "CHECK_S", 0)
    monkeypatch.setattr(delivery, "RIVAL_STOPS_S", 0)
    (file := tmp_path / "derby.csv").write_bytes(text(drill(0, 3000)))

    async def rival():
        async with sending(served.url) as sender:
            while await sender.confirm():
                await sender.send(MatchEnd(match=ingest.match))
                await asyncio.sleep(0.2)

    async def scenario():
        async with running(rival()), asyncio.timeout(TIMEOUT):
            await ingest(file, end_after_s=3600)

    with pytest.raises(InputError, match="new --match"):
        asyncio.run(scenario())


def test_a_new_journal_does_not_add_to_a_match_left_open(served, ingest, tmp_path):
    async def scenario():
        (file := tmp_path / "derby.csv").write_bytes(text(drill(0, 9000)))
        async with running(ingest(file, end_after_s=3600, state=tmp_path / "another computer")):
            await has_shown(served, ingest.match, 9000)
        file.write_bytes(text(drill(0, 5000, phase=2)))
        await ingest(file)

    asyncio.run(scenario())
    assert max(message["t_ms"] for message in snapshot(served, ingest.match)) <= 5000


@pytest.mark.parametrize("first_ms", [0, 3_600_000], ids=["from zero", "an hour later"])
@pytest.mark.parametrize("goal", [b"goal", b"wide"], ids=["decided", "level"])
def test_the_same_teams_after_a_decided_match_are_another_match(live, first_ms, goal):
    periods = b"0,period_start,\n2000,period_end,\n3000,period_start,\n8000,period_end,\n"
    live.write(b"t_ms,kind,team\n%b4000,%b,A\n" % (periods, goal), "events.csv")
    live.write(text(drill(0, 9000)))
    with pytest.raises(follower.OtherMatchError) if goal == b"goal" else nullcontext():
        live.write(text(drill(first_ms, first_ms + 6000, phase=2)), mode="wb")
    assert live.journal.over == (goal == b"goal")


def test_a_whistle_that_comes_too_late_for_the_analyzer_has_the_match_played_again(
    live, played, tmp_path
):
    live.restart(events=(events := tmp_path / "timeline.json"))
    live.write(played.header + b"".join(played.rows[:-500]))
    shutil.copy(played.folder / "events.json", events)
    live.write(b"".join(played.rows[-500:]))
    live.follower.finish()
    expected = list(analyze(read_matches(live.path, events=events)[0]))
    assert live.said()[-len(expected) :] == expected


@pytest.fixture(scope="module")
def sheet_match(tmp_path_factory):
    """A match's positions, and a function that gives its score sheet up to a time."""
    match, folder = simulate_match(5, Settings(minutes=6)), tmp_path_factory.mktemp("sheet")
    write_match(match, folder)

    def sheet(until_ms):
        rows = (
            f"{e.period},{e.clock_s // 60}:{e.clock_s % 60:02},{e.outcome},{e.player or ''}\n"
            for e in match.scouted
            if e.outcome and e.t_ms <= until_ms
        )
        return "".join(["period,clock,kind,player\n", *rows]).encode()

    return folder / "positions.csv", sheet, match.truth.shots


def test_a_sheet_with_only_the_match_clock_gives_outcomes_while_it_is_kept(live, sheet_match):
    positions, sheet, shots = sheet_match
    header, *rows = positions.read_bytes().splitlines(keepends=True)
    live.write(header)
    for part in batched(rows, len(rows) // 12, strict=False):
        live.write(b"".join(part))
        live.write(sheet(time_of(part[-1])), "sheet.csv", "wb")
    said = [m for m in standing(plain(live.said())).values() if m["type"] == "shot"]
    right = [
        any(abs(m["t_ms"] - s.t_ms) < 500 and m["outcome"] == s.outcome for m in said)
        for s in shots
    ]
    assert sum(right) >= len(shots) - 1 > 5


def test_a_finished_sheet_says_what_analyze_says(served, ingest, sheet_match, tmp_path):
    (positions, sheet, _), folder = sheet_match, tmp_path / ingest.match
    folder.mkdir()
    shutil.copy(positions, folder)
    (folder / "sheet.csv").write_bytes(sheet(2**53))
    with served.socket(f"/feed?match={ingest.match}") as client:
        assert asyncio.run(ingest(folder)) == "arrived"
        heard = news(until_ended(client))
    assert heard == plain(analyze(read_matches(folder)[0]))
    assert sum(heard[-1]["score"].values()) == sheet(2**53).count(b"goal") > 0


@pytest.mark.parametrize("keeps_data", [True, False])
def test_replay_rides_out_a_servers_restart(played, tmp_path, monkeypatch, keeps_data):
    monkeypatch.setattr(replaying, "RETRY_S", 0.01)
    match, data = read_matches(played.folder)[0], tmp_path / "data" if keeps_data else None
    with start_blocking_portal() as portal, ExitStack() as servers:

        def start(port):
            service = serving(None, port=port, data=data)
            return servers.enter_context(portal.wrap_async_context_manager(service)).url

        def records():
            for count, record in enumerate(match.records(block=100)):
                if count == 15:
                    servers.close()
                    start(urlsplit(url).port)
                yield record

        url = start(spare_port())
        asyncio.run(replay(records(), url, speed=0))
        said = snapshot(Server(None, url), match.start.match)
    assert standing(said) == standing(plain(analyze(match)))


@pytest.mark.parametrize(
    ("then", "last_ms"),
    [(b"".join(drill(9000, 12_000)), 11_950), (text(drill(0, 5000, phase=2)), 4950)],
    ids=["carries on", "the next match"],
)
def test_standard_input_after_a_stop_at_the_final_whistle(served, tmp_path, then, last_ms):
    periods = "0,period_start,\n2000,period_end,\n3000,period_start,\n8000,period_end,\n"
    (events := tmp_path / "events.csv").write_text(f"t_ms,kind,team\n{periods}4000,goal,A\n")
    match = unique()
    command = ["-", "--match", match, "--to", served.url, "--state", tmp_path, "--events", events]
    with ingesting(*command) as process:
        process.stdin.write(text(drill(0, 9000)))
        asyncio.run(has_shown(served, match, 9000))
    with ingesting(*command) as process:
        said = process.communicate(then, TIMEOUT)
    assert process.returncode == 0, said
    with served.socket(f"/feed?match={match}") as client:
        assert receive(client)["t_ms"] == last_ms
