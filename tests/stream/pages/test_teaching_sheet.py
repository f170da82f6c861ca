"""A play is taught on the page, and the running match and later trainings know it."""

import json
import shutil
import time
from collections import Counter
from urllib.request import Request

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from backcourt_models.messages import Play, Recognition
from backcourt_models.records import MatchEnd
from backcourt_models.sport import HANDBALL
from backcourt_models.tactics import naming
from backcourt_models.tactics.continuation import Example
from backcourt_models.tactics.model_file import load_model, save_model
from backcourt_offline import adding
from backcourt_offline.analysis import analyze_to_log
from backcourt_offline.simulator.export import write_match
from backcourt_offline.training import train
from backcourt_offline.training.archives import read_archive
from backcourt_offline.training.examples import Examples
from backcourt_offline.training.job import Job, run
from backcourt_offline.training.marked import marked_in
from backcourt_offline.training.play_trainer import PlayTrainer
from backcourt_stream.library.examples import marked
from backcourt_stream.library.library import Library
from backcourt_stream.library.search import Filters
from tests.needs import TIMEOUT
from tests.plays import club_match, found_as
from tests.stream.api.club import MARKUP, TOKENS, serve
from tests.stream.matchday import renamed
from tests.stream.processes import fetch

PAST, LIVE = club_match(1, 30), club_match(2, 16)
ID = PAST.truth.match
WHOLE = [each for each in PAST.truth.plays if each.completed and not each.option]
[(COMMONEST, _)] = Counter(each.name for each in WHOLE).most_common(1)
RUNS = [Example(ID, p.start_ms, p.end_ms, p.name) for p in WHOLE if p.name == COMMONEST]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    write_match(PAST, folder := tmp_path_factory.mktemp("teaching") / ID)
    list(adding.add(Library(folder.with_name("data")), [folder]))
    return folder.with_name("data")


@pytest.fixture
def library(original, tmp_path):
    return Library(shutil.copytree(original, tmp_path / "data"))


def serving(library, model=None, **options):
    options |= {"access": TOKENS, "compile_first": False, "make_trainer": PlayTrainer}
    return serve(model, data=library.folder, **options)


@pytest.fixture
def club(library):
    with serving(library) as club:
        yield club


def mark(club, stretch, name="Kiel", kind="example", token=TOKENS.write):
    where = {"match": stretch.match, "start_ms": stretch.start_ms, "end_ms": stretch.end_ms}
    return club.ask("library/examples", where | {"name": name, "kind": kind}, token=token)


def said(library):
    with library.reading() as db:
        return marked(db)


def names(model):
    return [tactic.name for tactic in model.offence.tactics]


def runs_of(model, name):
    own = zip(model.runs, model.offence.labels, strict=True)
    named = (each for each, label in own if label >= 0 and names(model)[label] == name)
    return [Example(each.match, each.start_ms, each.t_ms, name) for each in named]


def trained(library, out):
    return run(Job([library.folder], out), lambda *_: None)


def unnamed_model(library):
    """A model that has the commonest play under an automatic name, as if it had discovered it."""
    examples = Examples(dict.fromkeys(RUNS[:1], "a table"))
    model = train(read_archive(library.folder), sport=HANDBALL, examples=examples)
    [own] = filter(naming.is_named, model.offence.tactics)
    return replace(naming.rename(model, own.id, ""), examples=()), own.id


def kept(library, match):
    """Return a match's log, once the server has put it into the library."""
    deadline = time.monotonic() + TIMEOUT
    while match not in {each.id for each in library.matches()} and time.monotonic() < deadline:
        time.sleep(0.05)
    return library.log(match)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_run_is_marked_candidates_are_judged_and_the_running_match_knows_it(page, club, library):
    records = list(LIVE.recording.records(block=50))
    club.send(records[:3])
    page.goto(
        f"{club.url}/matches/review.html?id={ID}&t_ms={RUNS[0].start_ms}&token={TOKENS.write}"
    )
    press(page, "Play starts here")
    for _ in range((RUNS[0].end_ms - RUNS[0].start_ms + 500) // 1000):
        page.get_by_role("button", name="+1 s").dispatch_event("click")
    press(page, "Play ends here")
    expect(page.locator(".teaching .replay")).to_be_visible()
    page.get_by_label("This is a run of").fill(MARKUP)
    press(page, "Teach")
    cards = page.get_by_role("region", name="Is this a run of it?").locator("figure")
    expect(cards).to_have_count(8)
    expect(cards.first).to_contain_text(f"Recognised as {MARKUP}")
    cards.first.get_by_role("button", name="Yes").click()
    cards.last.get_by_role("button", name="No").click()
    expect(page.locator(".teaching [role=status]")).to_contain_text("has learned")
    press(page, "Offer other runs")
    expect(page.get_by_role("region", name="Examples").locator("figure")).to_have_count(2)
    expect(page.get_by_role("region", name="Rejected").locator("figure")).to_have_count(1)
    assert said(library).examples[0].start_ms == RUNS[0].start_ms
    assert any(map(said(library).examples[1].is_same_run, RUNS[1:]))

    club.send(records[3:])
    plays = [m for m in kept(library, LIVE.truth.match).messages() if isinstance(m, Play)]
    true = [replace(p, name=MARKUP) for p in LIVE.truth.plays if p.name == COMMONEST]
    whole = [each for each in true if each.completed]
    assert sum(bool(found_as(each, plays)) for each in whole) > 0.7 * len(whole)
    assert sum(bool(found_as(each, true)) for each in plays) > 0.7 * len(plays)


def test_a_run_of_the_running_match_is_taught_and_stays_with_that_match(page, club, library):
    *records, end = renamed(LIVE.recording, ID).records(block=50)  # the library has another ID
    assert isinstance(end, MatchEnd)
    club.send(records)
    page.goto(f"{club.url}/matches/?token={TOKENS.write}")
    press(page, "Teach a play")
    page.get_by_label("An attack of a running match").select_option(index=2)
    page.get_by_label("This is a run of").fill("Kiel")
    press(page, "Teach")
    expect(page.get_by_role("region", name="Examples").locator("figure")).to_have_count(1)
    assert names(club.model()) == ["Kiel"]
    club.send([end])
    kept(library, f"{ID} (2)")
    assert [each.match for each in said(library).examples] == [f"{ID} (2)"]


def test_a_result_is_saved_as_the_play_that_its_attacks_share(page, club, library, tmp_path):
    mark(club, RUNS[0], "Kiel")
    list(adding.add(library, None, club.model()))
    mark(club, RUNS[0], "Kiel", None)
    assert names(club.model()) == []
    page.goto(f"{club.url}/matches/?play=Kiel&token={TOKENS.write}#attacks")
    press(page, "Save as a play")
    page.get_by_label("The play's name").fill("Flensburg")
    press(page, "Teach")
    expect(page.get_by_role("region", name="Examples")).to_be_visible()
    true = [Example(ID, p.start_ms, p.end_ms, "") for p in PAST.truth.plays if p.name == COMMONEST]
    examples = said(library).examples
    assert len(examples) > 2 and all(any(map(each.is_same_run, true)) for each in examples)
    assert set(names(club.model())) == {"Flensburg"}


def test_a_taught_play_is_found_in_an_earlier_match(page, library):
    before = library.attacks()
    with serving(library, reanalyze=True) as club:
        mark(club, RUNS[0])
        page.goto(f"{club.url}/matches/?play=Kiel&token={TOKENS.write}#attacks")
        expect(page.locator("#rows tr").first).to_contain_text("Kiel")
        expect(page.locator("#backlog")).to_be_hidden()
        model = club.model()
    expected = analyze_to_log(library.recording(ID), model)[0].attacks()
    assert library.log(ID).attacks() == expected and len(expected) == len(before)
    assert len(library.attacks(Filters(play="Kiel"))) > len(RUNS) / 2


def test_what_cannot_be_taught_is_refused_and_not_kept(club, library):
    first = RUNS[0]
    assert mark(club, first, token=TOKENS.bench)[0] == 403
    for path in "plays", "play", "stretch":
        assert club.ask(f"library/{path}", token=TOKENS.broadcast)[0] == 403
    for stretch, name, cause in [
        (replace(first, end_ms=first.start_ms + 2000), "Kiel", "too short"),
        (replace(first, start_ms=0, end_ms=6000), "Kiel", "no team"),
        (replace(first, match="derby"), "Kiel", "no team"),
        (first, " ", "needs a name"),
        (first, "Offence 7", "needs a name"),
    ]:
        status, answer = mark(club, stretch, name)
        assert status == 400 and cause in answer
    assert said(library) == ([], [], []) and club.model() is None


def test_marks_follow_a_new_name_and_outlive_a_restart_and_the_model(library, tmp_path):
    with serving(library) as club:
        for stretch in RUNS[:2]:
            mark(club, stretch)
        weakest = club.ask("library/play", token=TOKENS.bench, name="Kiel")[1]["candidates"]
        weakest = Example(**[c for c in weakest if c["recognised_as"]][-1]["stretch"])
        assert any(map(weakest.is_same_run, runs_of(club.model(), "Kiel")))
        mark(club, weakest, kind="rejection")
        assert not any(map(weakest.is_same_run, runs_of(club.model(), "Kiel")))
        club.ask("playbook/O1", {"name": "Zebra"}, token=TOKENS.write)
    with serving(library) as club:
        assert names(club.model()) == ["Zebra"]

    model = trained(library, tmp_path / "new.model").model
    assert model.examples == tuple(replace(each, name="Zebra") for each in RUNS[:2])
    assert len(runs_of(model, "Zebra")) > 2
    assert not any(map(weakest.is_same_run, runs_of(model, "Zebra")))
    assert not trained(library, tmp_path / "new.model").written  # nothing is new to that model


def test_a_discovered_play_takes_the_name_and_corrected_shots_count(library, tmp_path):
    found, id = unnamed_model(library)
    save_model(found, file := tmp_path / "club.model")
    automatic = f"Offence {id[1:]}"
    list(adding.add(library, None, found))
    shots = [m for m in library.log(ID).messages() if isinstance(m, Recognition)]
    right, wrong = [m for m in shots if m.tactic == id][:2]
    with serving(library, file) as club:
        for seen, tactic in (right, id), (wrong, None):
            about = {"match": ID, "shot": seen.shot, "side": "offence", "tactic": tactic}
            body = json.dumps({"type": "correction", **about}).encode()
            headers = {"Authorization": f"Bearer {TOKENS.write}"}
            fetch(Request(f"{club.url}/corrections", body, headers)).close()
        meant = marked_in(library, found, found.attacks)
        plays = {m.id: m for m in library.log(ID).messages() if isinstance(m, Play)}
        for (stretch,), seen in (meant.examples, right), (meant.rejections, wrong):
            play = plays[seen.play]
            assert stretch.is_same_run(Example(ID, play.t_ms, play.end_ms, ""))
        assert (meant.examples[0].name, meant.rejections[0].name) == (automatic, "")

        assert mark(club, RUNS[1])[1] == {"name": "Kiel", "known_as": automatic}
    assert "Kiel" in names(load_model(file)) and load_model(file).keys == found.keys
    assert library.attacks(Filters(play="Kiel"))
    model = trained(library, file).model
    assert {each.name for each in model.examples} == {"Kiel"}
    assert any(map(meant.examples[0].is_same_run, model.examples))
    assert not any(map(meant.rejections[0].is_same_run, runs_of(model, "Kiel")))
