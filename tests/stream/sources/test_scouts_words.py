"""Whose row a save or a block is, and what scouts call the cards."""

import json

import pytest

from backcourt_models.messages import Shot
from backcourt_models.recording import Recording
from backcourt_stream.sources.files import read_events
from backcourt_stream.sources.matches import with_events
from tests.stream.analyzer.drill import run, standing
from tests.stream.analyzer.test_partial_data import match, unscouted


@pytest.fixture
def logged(tmp_path):
    def logged(rows, header="t_ms,kind,team,player"):
        (path := tmp_path / "events.txt").write_text("\n".join([header, *rows]))
        return read_events(path)[None]

    return logged


@pytest.fixture
def told(logged):
    """Each shot's team, shooter, outcome and keeper, from rows that are half a minute apart."""

    def told(*rows):
        log = logged(f"{30_000 * n},{row}" for n, row in enumerate(rows))
        return [(who.team, who.id, e.outcome, e.keeper) for e, who in log.standing()]

    return told


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("scout", ["for the shooter", "for the keeper", "for both"])
def test_a_save_reaches_its_shot_whoever_it_is_logged_for(logged, scout, named):
    recording, truth, rows = unscouted(match().recording), match().truth, []
    for shot in truth.shots:
        (other,) = {team.id for team in recording.start.teams} - {shot.team}
        own = f"{shot.team},{shot.player * named}"
        if shot.outcome != "saved":
            rows.append(f"{shot.t_ms + 3000},{shot.outcome},{own}")
        elif scout == "for the shooter":
            rows.append(f"{shot.t_ms + 3000},Parade,{own}")
        else:
            rows += [f"{shot.t_ms + 3000},Fehlwurf,{own}"] * (scout == "for both")
            rows.append(f"{shot.t_ms + 4000},Parade,{other},{shot.keeper * named}")
    fitted = with_events(Recording(recording.start, recording.frames), logged(rows))
    saves = [shot for shot in truth.shots if shot.outcome == "saved"]
    assert len(fitted.timeline) == len(truth.shots)
    if named and scout != "for the shooter":
        assert [e.keeper for e in fitted.timeline if e.keeper] == [s.keeper for s in saves]
    found = [shot for shot in standing(run(fitted), Shot) if shot.outcome == "saved"]
    assert [(s.team, s.player) for s in found] == [(s.team, s.player) for s in saves] != []


def test_a_sheet_of_one_team_has_its_own_shots_and_its_keepers_saves(told):
    rows = told("Tor,a,7", "Parade,a,1", "gehalten,a,7", "Parade,a,1")
    save = None, None, "saved", "1"
    assert rows == [("a", "7", "goal", None), save, ("a", "7", "saved", None), save]


def test_a_keeper_who_scores_into_an_empty_goal_keeps_his_saves(told):
    rows = told("Tor,b,9", *["Tor,a,7", "Parade,a,1"] * 3, "Tor,a,1")
    assert [row for row in rows if row[2] == "saved"] == [("b", None, "saved", "1")] * 3


@pytest.mark.parametrize(("team", "shooter"), [("a", None), ("b", "5")])
def test_a_block_is_of_the_team_whose_turn_it_was(told, team, shooter):
    assert told("Tor,a,7", f"Block,{team},5", "Tor,b,9")[1] == ("b", shooter, "blocked", None)


@pytest.mark.parametrize(
    ("word", "kind"),
    [
        *((word, "disqualification") for word in ("redCard", "blue_card", "Rot", "Blaue Karte")),
        ("Disqualifikation mit Bericht", "disqualification"),
        ("2-min Strafe", "suspension"),
        ("Verwarnung", "other"),
    ],
)
def test_cards_in_a_table(logged, word, kind):
    assert [event.kind for event, _ in logged([f"0,{word},a,7"]).events] == [kind]


@pytest.mark.parametrize("colour", ["red", "blue", "yellow"])
def test_cards_as_the_vendors_spell_them(logged, colour):
    moment = "2024-09-01T18:00:00+00:00"
    sportradar = {"timeline": [{"type": f"{colour}_card", "time": moment, "competitor": "home"}]}
    datacore = [{"data": {"eventType": f"{colour}Card", "eventTime": moment, "entityId": "a"}}]
    for document in sportradar, datacore:
        ((event, _),) = logged([], json.dumps(document)).events
        assert event.kind == ("other" if colour == "yellow" else "disqualification")
