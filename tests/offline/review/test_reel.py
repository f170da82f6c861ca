"""Videos and reels, checked by the time that each frame of a generated video shows."""

import csv
import json
import shutil

import numpy as np
import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from backcourt.cli import app
from backcourt_models.errors import InputError
from backcourt_offline.review.reel import write_reel
from backcourt_stream.library import playlists, results, video
from backcourt_stream.library.library import Library
from backcourt_stream.library.search import Filters, Match
from tests.videos import FIRST, SECOND, STEP_S, ffmpeg, film, library_at, time_shown

STARTS_S = {(FIRST, 1): 12.0, (FIRST, 2): 301.5, (SECOND, 1): 3.0, (SECOND, 2): 260.0}
"""Where each period's first attack begins in its match's video. The breaks are cut out."""


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    library_at(folder / "data")
    film(folder / "it's: -first, 100%.mp4", 600, sound=True)
    film(folder / "second.mkv", 600, height=144, rate=20)
    return folder


@pytest.fixture
def library(originals, tmp_path):
    shutil.copytree(originals, tmp_path, dirs_exist_ok=True)
    library = Library(tmp_path / "data")
    video.attach(library, FIRST, tmp_path / "it's: -first, 100%.mp4")
    video.attach(library, SECOND, tmp_path / "second.mkv")
    for (match, period), start_s in STARTS_S.items():
        video.mark(
            library, match, attacks_of(library, match, period)[0].start_ms, int(1000 * start_s)
        )
    return library


def attacks_of(library, match, period):
    return [attack for attack in library.attacks(Filters(match=match)) if attack.period == period]


def start_in_video(library, attack):
    first = attacks_of(library, attack.match, attack.period)[0]
    return STARTS_S[attack.match, attack.period] + (attack.start_ms - first.start_ms) / 1000


def command(library, *arguments):
    arguments = [*map(str, arguments), "--data", str(library.folder)]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).output


def chapters_of(path):
    return json.loads(ffmpeg("-of", "json", "-show_chapters", path, program="ffprobe"))["chapters"]


def test_a_clip_of_a_scouts_entry_begins_before_it(library, tmp_path):
    with library.writing() as db:
        scouted = replace(results.read(db, FIRST, "match", Match), tracked=False)
        results.write(db, FIRST, results.pack({"match": scouted}))
    attack = attacks_of(library, FIRST, 2)[0]
    write_reel(library, [replace(attack, end_ms=attack.start_ms)], out := tmp_path / "reel.mp4")
    assert float(chapters_of(out)[0]["end_time"]) == pytest.approx(23)


def test_a_reel_has_every_attack_from_its_start_across_matches_and_periods(library, tmp_path):
    attacks = [attacks_of(library, *period)[2] for period in STARTS_S]
    name = "50% = 'x' %{pts} [a];#b\\"
    attacks[1] = replace(attacks[1], play=name)
    out = tmp_path / "reel.mp4"
    assert write_reel(library, attacks, out) == "4 clips"

    pixels = ffmpeg("-i", out, "-f", "rawvideo", "-pix_fmt", "gray", "-")
    frames, chapters = np.frombuffer(pixels, np.uint8).reshape(-1, 144, 256), chapters_of(out)
    assert len(frames) == round(10 * float(chapters[-1]["end_time"]))
    for attack, chapter in zip(attacks, chapters, strict=True):
        first, stop = (round(10 * float(chapter[key])) for key in ("start_time", "end_time"))
        length_s = (attack.end_ms - attack.start_ms) / 1000 + 3
        expected = start_in_video(library, attack) + np.arange(0, length_s, 0.1)[: stop - first]
        shown = [time_shown(frame[10]) for frame in frames[first:stop]]
        assert stop - first == pytest.approx(10 * length_s, abs=1)
        assert shown == pytest.approx(list(expected), abs=1.5 * STEP_S)
        assert frames[first, 120:].min() < 60  # the caption's box, on what was an even grey
        assert chapter["tags"]["title"].startswith(attack.team)
        assert f"against {attack.opponent} · {attack.date}" in chapter["tags"]["title"]
    assert name in chapters[1]["tags"]["title"]
    assert not list(tmp_path.glob(".reel*"))


def test_export_cuts_a_playlist_in_its_order_and_names_what_it_left_out(library, tmp_path):
    chosen = [attacks_of(library, SECOND, 1)[0], *attacks_of(library, FIRST, 2)[1::-1]]
    with library.writing() as db:
        playlists.save(db, "Monday", chosen)
    assert library.attacks(Filters(playlist="Monday")) == chosen
    (tmp_path / "second.mkv").unlink()
    said = command(library, "export", "--playlist", "Monday", "--out", tmp_path / "reel.MP4")
    assert "2 clips" in said
    assert f"Left out 1 attack of {SECOND}: the video second.mkv is missing" in said
    titles = [chapter["tags"]["title"] for chapter in chapters_of(tmp_path / "reel.MP4")]
    assert [title.split(" · ")[0] for title in titles] == [attack.team for attack in chosen[1:]]


def test_a_timeline_takes_its_video_times_from_the_marks(library, tmp_path):
    command(library, "export", "--out", tmp_path / "rows.csv")
    rows = list(csv.DictReader((tmp_path / "rows.csv").read_text("utf-8-sig").splitlines()))
    attacks = {attack.id: attack for attack in library.attacks()}
    assert {(row["match"], int(row["period"])) for row in rows} == STARTS_S.keys()
    for row in (row for row in rows if row["attack"]):
        attack = attacks[row["attack"]]
        expected_s = start_in_video(library, attack) + (int(row["t_ms"]) - attack.start_ms) / 1000
        assert float(row["video_s"]) == pytest.approx(expected_s, abs=0.002)


def test_a_reel_of_nothing_leaves_the_old_file_and_none_replaces_a_video(library, tmp_path):
    (out := tmp_path / "reel.mp4").write_text("old")
    video.attach(library, FIRST, film(tmp_path / "short.mp4", 2))
    early, late = attacks_of(library, FIRST, 1), attacks_of(library, FIRST, 2)
    video.mark(library, FIRST, early[0].start_ms, 0)
    damaged = tmp_path / "second.mkv"
    damaged.write_bytes(damaged.read_bytes()[:5000].ljust(damaged.stat().st_size, b"\0"))
    with pytest.raises(InputError) as raised:
        write_reel(library, [early[-1], late[0], attacks_of(library, SECOND, 2)[0]], out)
    for cause in "does not reach so far", "not in step in period 2", "second.mkv could not be cut":
        assert cause in str(raised.value)
    assert out.read_text() == "old"
    with pytest.raises(InputError, match="one of the files that were read"):
        write_reel(library, early[:1], tmp_path / "short.mp4")


def test_a_moved_video_keeps_its_marks_and_another_does_not(library, tmp_path):
    moved = (tmp_path / "second.mkv").rename(tmp_path / "moved.mkv")
    assert "second.mkv is missing" in command(library, "video")
    assert command(library, "video", SECOND, moved) == f"{SECOND}: {moved}, in step\n"
    film(moved, 2)
    assert "has changed since it was attached" in command(library, "video", SECOND)
    assert "not in step in period 1, 2" in command(library, "video", SECOND, moved)
    assert command(library, "video", SECOND, "--detach") == f"{SECOND}: no video\n"
    assert moved.exists()
    library.remove(FIRST)
    assert video.videos(library) == {}


def test_only_a_video_can_be_attached(library, tmp_path):
    (tmp_path / "notes.mp4").write_text("no video")
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile second.mkv\nduration 600\n")
    ffmpeg("-f", "lavfi", "-i", "sine=duration=1", tmp_path / "sound.mp4")
    before = video.videos(library)
    for name in "notes.mp4", "list.mp4", "sound.mp4":
        with pytest.raises(InputError, match=f"{name} will not play as a video"):
            video.attach(library, FIRST, tmp_path / name)
    with pytest.raises(InputError, match="there is no file"):
        video.attach(library, FIRST, tmp_path)
    with pytest.raises(InputError, match="no match 'other'"):
        video.attach(library, "other", tmp_path / "second.mkv")
    assert video.videos(library) == before


@pytest.mark.parametrize(
    ("attacks", "periods"),
    [
        ([(1, 100, 130), (2, 140, 200)], [(1, 70_000, 134_999), (2, 135_000, 230_000)]),
        ([(1, 100, 130), (1, 900, 920), (2, 2000, 2010)], [(1, 70e3, 950e3), (2, 1970e3, 2040e3)]),
        ([(None, 0, 9), (None, 99, 130), (None, 900, 920)], [(1, -30e3, 160e3), (2, 870e3, 950e3)]),
        ([], []),
    ],
)
def test_periods_are_the_scouts_or_else_parted_by_long_breaks(originals, attacks, periods):
    one = Library(originals / "data").attacks()[0]
    made = [replace(one, period=p, start_ms=1000 * a, end_ms=1000 * b) for p, a, b in attacks]
    assert video.periods_in(made) == [video.Period(*period) for period in periods]
