from backcourt_offline.reports.page import Report
from backcourt_offline.review.played import play_back
from backcourt_offline.review.report import match_report
from tests.stream.desk.club import club_model
from tests.stream.desk.plays import first_call, lost_ball


def test_a_play_that_only_lost_the_ball_is_listed_as_a_miss(monkeypatch):
    tables = []
    monkeypatch.setattr(Report, "table", lambda _, columns, rows, **__: tables.extend(rows))
    match_report([play_back(lost_ball(), club_model())], club_model(), None)
    assert (first_call().name, 0, 1, 0, "0%", "0% to 79%") in tables
