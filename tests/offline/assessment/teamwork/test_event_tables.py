"""Event tables and feeds as they come: failed passes, changed ends, stray times, handball."""

import json

import numpy as np
import polars as pl
import pytest

from backcourt_models.errors import InputError
from backcourt_offline.assessment.passes.study import study_passes
from backcourt_offline.assessment.seasons.directions import reversed_periods, turned
from backcourt_offline.assessment.seasons.reading import read_season
from backcourt_offline.assessment.teamwork.constraints import Constraints
from backcourt_offline.assessment.teamwork.study import study_teamwork

FOOTBALLERS = {"G": (6, 50), "L": (25, 20), "R": (25, 80), "M": (50, 50), "F": (75, 45)}
HANDBALLERS = {"GK": (4, 50), "LW": (95, 5), "LB": (73, 22), "CB": (70, 50), "RB": (73, 78)}
HANDBALLERS |= {"RW": (95, 95), "PV": (83, 50)}


def passes(spots=FOOTBALLERS, half_s=2700, team="Reds"):
    """100 passes in each half, among players who stay near their spots."""
    rng, rows = np.random.default_rng(0), []
    for period in ("1H", "2H"):
        for second in range(0, half_s, half_s // 100):
            pair = rng.choice(list(spots), 2, replace=False).tolist()
            ends = np.ravel([spots[player] for player in pair]) + rng.integers(-3, 4, 4)
            rows.append(("1", team, *pair, period, second, "Pass", "Simple pass", *ends.tolist()))
    columns = "match team passer receiver period seconds type subtype start_x start_y end_x end_y"
    return pl.DataFrame(rows, columns.split(), orient="row")


@pytest.fixture
def read(tmp_path):
    def season(table, **options):
        table.write_csv(tmp_path / "events.csv")
        return read_season([tmp_path / "events.csv"], **options)

    return season


def completed(season):
    return study_passes(season, ["Reds"])[0].passes


EVERY_FIFTH = pl.int_range(pl.len()) % 5 == 0


@pytest.mark.parametrize(
    ("heading", "failed", "arrived"),
    [
        ("outcome", "Incomplete", None),
        ("pass.outcome.name", "Pass Offside", None),
        ("Result", "fail", "success"),
        ("accurate", False, True),
        ("is_successful", 0, 1),
        ("Erfolgreich", "nein", "ja"),
        ("incomplete", "x", None),
        ("Intercepted", 1, 0),
    ],
)
def test_a_pass_that_is_marked_as_failed_is_not_counted(read, heading, failed, arrived):
    marks = pl.when(EVERY_FIFTH).then(pl.lit(failed)).otherwise(pl.lit(arrived))
    assert completed(read(passes().with_columns(marks.alias(heading)))) == 160


@pytest.mark.parametrize(("mark", "shown"), [("so-so", "'so-so'"), (None, "empty")])
def test_an_outcome_that_could_mean_either_is_refused(read, mark, shown):
    marks = pl.when(EVERY_FIFTH).then(pl.lit(mark)).otherwise(pl.lit("complete"))
    with pytest.raises(InputError, match=f"line 2: Outcome is {shown}: write complete or"):
        read(passes().with_columns(Outcome=marks))


def test_the_result_of_the_match_is_no_outcome_of_a_pass(read):
    assert completed(read(passes().with_columns(result=pl.lit("2:1")))) == 200


@pytest.mark.parametrize("receiver", ["-", "N/A", "Blue G"])
def test_a_pass_to_nobody_or_to_an_opponent_is_not_counted(read, receiver):
    blues = passes({f"Blue {name}": spot for name, spot in FOOTBALLERS.items()}, team="Blues")
    lost = pl.when(EVERY_FIFTH).then(pl.lit(receiver)).otherwise("receiver")
    assert completed(read(pl.concat([passes().with_columns(receiver=lost), blues]))) == 160


def test_a_shirt_number_that_both_teams_have_is_a_team_mate(read):
    reds = passes().filter(pl.col("passer") != "F")
    assert completed(read(pl.concat([reds, passes(team="Blues")]))) == len(reds)


@pytest.mark.parametrize("halves", [["2H"], ["1H"], ["1H", "2H"]])
@pytest.mark.parametrize("team", [(FOOTBALLERS, 2700), (HANDBALLERS, 1800)])
def test_a_team_that_attacks_towards_low_x_is_turned_round(read, team, halves):
    table, chosen = passes(*team), pl.col("period").is_in(halves)
    expected = read(table)
    axes = ("start_x", "start_y", "end_x", "end_y")
    found = read(
        table.with_columns(
            pl.when(chosen).then(100 - pl.col(a)).otherwise(a).alias(a) for a in axes
        )
    )
    numbers = ("x", "y", "to_x", "to_y", "value")
    assert found.events[numbers].to_numpy() == pytest.approx(expected.events[numbers].to_numpy())
    assert (expected.notes, found.notes[0][:12]) == ((), "Turned round")


@pytest.mark.parametrize("name", ["fullevents.csv", "passingevents.csv"])
def test_real_halves_are_found_when_turned_and_otherwise_left_alone(real_data, name):
    season = read_season([real_data / "football" / "huskies" / name])
    assert not any("Turned" in note or "opponent" in note for note in season.notes)
    halves = season.events.select("match", "team", "period").unique(maintain_order=True)
    chosen = halves.sample(fraction=0.5, seed=0).rows()
    found = reversed_periods(turned(season.events, season.sport, chosen), season.sport)
    assert set(found) == set(chosen)


def test_a_stray_time_in_a_table_is_refused_by_its_line(read):
    table = passes()
    table[3, "seconds"] = 7800
    with pytest.raises(InputError, match="line 5: seconds is '7800': that is long after"):
        read(table)


def wyscout(path, times):
    events = [
        {"id": number, "playerId": 1 + number % 2, "teamId": 1, "matchId": 7, "matchPeriod": "1H"}
        | {"eventSec": second, "eventName": 8, "subEventName": 85, "tags": [{"id": 1801}]}
        | {"positions": [{"x": 30, "y": 40}, {"x": 31, "y": 45}]}
        for number, second in enumerate(times)
    ]
    person = {"firstName": "Player", "shortName": "Player"}
    squads = {"1": [1, 2], "2": [3]}
    players = {
        team: [{"player": {"wyId": own, "lastName": str(own), **person}} for own in ids]
        for team, ids in squads.items()
    }
    teams = {team: {"team": {"wyId": int(team), "officialName": team}} for team in squads}
    path.write_text(json.dumps({"events": events, "teams": teams, "players": players}))
    return path


@pytest.mark.parametrize("stray", [30 * 86_400, 7200, -3600])
def test_a_stray_time_in_a_feed_is_left_out_and_named(tmp_path, stray):
    pytest.importorskip("kloppy")
    times = [stray if number == 20 else 6 * number for number in range(41)]
    season = read_season([wyscout(tmp_path / "feed.json", times)])
    assert season.notes[0].endswith("left out: id 20.")
    assert (len(season.events), season.events["minute"].max()) == (40, 4)


def test_statsbomb_without_its_vendor_is_told_so(tmp_path):
    pytest.importorskip("kloppy")
    (tmp_path / "1.json").write_text('[{"id": "a", "possession_team": {"id": 1}}]')
    with pytest.raises(InputError, match=r"StatsBomb's, so .* --vendor statsbomb$"):
        read_season([tmp_path / "1.json"])


def with_shots(table):
    """Three shots, of which two are goals that are logged in different ways."""
    shots = table.head(4).with_columns(
        passer=pl.lit("LB"),
        receiver=None,
        seconds=pl.Series([100, 101, 200, 300]),
        type=pl.Series(["Shot", "Goal", "Goal", "Shot"]),
        start_x=80,
    )
    return pl.concat([table, shots], how="vertical_relaxed")


@pytest.mark.parametrize("form", ["short halves", "metres", "declared"])
def test_a_handball_table_is_analysed_as_handball(read, form):
    table = with_shots(passes(HANDBALLERS, 1800 if form == "short halves" else 2700))
    if form == "metres":
        table = table.with_columns(pl.col("^.*_x$") * 0.4, pl.col("^.*_y$") * 0.2)
    season = read(table, **({"sport": "handball"} if form == "declared" else {}))
    study = study_teamwork(season, "Reds", Constraints("3-3"))
    assert {pick.player: pick.position for pick in study.lineup.picks} == {
        p: p for p in HANDBALLERS
    }
    assert (study.matches[0].indicators["shots"], len(season.events.filter(type="goal"))) == (3, 2)
    to_a_wing = table.filter(pl.col("receiver").is_in(["LW", "RW"]), pl.col("passer") != "GK")
    assert study.matches[0].indicators["passes wide"] == len(to_a_wing)


def test_a_table_of_results_with_other_headings_is_named(tmp_path):
    passes().write_csv(tmp_path / "events.csv")
    (tmp_path / "scores.csv").write_text("Spiel,Wir,Die\n1,2,1\n")
    assert read_season([tmp_path]).notes[0].startswith("Not read: scores.csv. A table of results")
    with pytest.raises(InputError, match=r"scores\.csv: .*OwnScore"):
        read_season([tmp_path / "events.csv", tmp_path / "scores.csv"])
