from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from backcourt_models.errors import InputError
from backcourt_offline.assessment.duels import assess, read_marks
from backcourt_offline.assessment.duels.descriptions import predicates
from backcourt_offline.assessment.duels.duel import STEP_S, kinematics
from backcourt_offline.assessment.duels.fitting import Mark, swarm
from backcourt_offline.assessment.duels.patterns import find_patterns, select_features


def errors_s(assessment, truth):
    found = [[a.duel.time_ms(step) for step in a.moments[1:]] for a in assessment.attempts]
    true = [(truth[a.duel.id].t2_ms, truth[a.duel.id].t3_ms) for a in assessment.attempts]
    return np.subtract(found, true) / 1000


def test_kinematics_of_a_circle():
    path = 8 * np.exp(0.5j * np.arange(300) * STEP_S)
    motion = kinematics(path, np.zeros(300, complex))
    found = [motion.speed[150], motion.acceleration[150], motion.lateral[150], motion.retreat[150]]
    assert found == pytest.approx([4, 0, 2, -2], abs=0.03)


@pytest.mark.parametrize("fitted", [False, True])
def test_moments_and_patterns_of_unseen_drills_are_recovered(session, fitted):
    thresholds = None
    if fitted:
        folder, duels, _ = session(100)
        thresholds = assess(duels, marks=read_marks(folder / "marks.csv", duels)).thresholds
    _, duels, truth = session(101)
    assessment = assess(duels, thresholds=thresholds)
    assert np.median(np.abs(errors_s(assessment, truth)), axis=0).max() <= 0.1
    found = [attempt.pattern for attempt in assessment.attempts]
    assert adjusted_rand_score([truth[duel.id].pattern for duel in duels], found) >= 0.9
    words = [{t.feature.key: t.level for t in p.description.traits} for p in assessment.patterns]
    assert [w["approach_speed"] for w in words] == ["high", "middle", "low"]
    assert [w["acceleration"] for w in words] == ["middle", "low", "high"]


def test_the_fit_follows_a_coach_who_marks_late(session):
    _, duels, truth = session(102, 60)
    marks = [
        Mark(i, "Late", *((t - d.start_ms + 150) / 1000 for t in (true.t2_ms, true.t3_ms)))
        for i, d in enumerate(duels)
        for true in [truth[d.id]]
    ]
    fitted = assess(duels, marks=marks)
    assert np.median(errors_s(fitted, truth), axis=0) == pytest.approx([0.15, 0.15], abs=0.06)
    assert fitted.disagreements[0].between == ("Model", "Late")


def test_the_swarm_finds_a_minimum_among_many():
    def rugged(places):
        return ((places - 0.8) ** 2 - 0.02 * np.cos(40 * (places - 0.8))).sum(axis=1)

    assert swarm(rugged, np.full(3, 0.5)) == pytest.approx([0.8] * 3, abs=0.02)


def test_direction_place_and_order_change_nothing(session):
    _, duels, _ = session(103, 40)

    def moved(path):
        return path.conj() * np.exp(2j) + 7

    others = [
        replace(d, attacker_path=moved(d.attacker_path), defender_path=moved(d.defender_path))
        for d in reversed(duels)
    ]
    first, second = (
        {a.duel.id: (a.moments, a.pattern) for a in assess(these).attempts}
        for these in (duels, others)
    )
    assert first == second


def test_features_without_structure_are_dropped():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(150, 12))
    values[:, 3:10] = 0.4 * values[:, 3:10] + rng.normal(size=(3, 7)).repeat(50, axis=0) * 2
    values[:, 0] = 0
    assert set(select_features(values / np.maximum(values.std(axis=0), 1e-9))) == set(range(3, 10))


def test_duels_beyond_the_sample_follow_their_neighbours():
    true = np.arange(1800) % 3
    found = find_patterns(np.random.default_rng(0).normal(size=(1800, 12)) - 4 * true[:, None], 3)
    assert found.labels.tolist() == true.tolist()
    np.testing.assert_allclose(found.memberships.sum(axis=1), 1)


def test_predicates_overlap_by_half_the_distance_between_centres():
    low, middle, high = predicates(np.array([-9, 1, 2, 3, 6, 8, 10, 99]), np.array([0, 4, 12]))
    assert low.tolist() == [1, 1, 0.5, 0, 0, 0, 0, 0]
    assert middle.tolist() == [0, 0, 0.5, 1, 1, 0.5, 0, 0]
    assert high.tolist() == [0, 0, 0, 0, 0, 0.5, 1, 1]


def test_too_little_is_refused(session):
    _, duels, _ = session(104, 12)
    assert len(assess(duels).attempts) == 12
    for few, cause in ([], "no duels"), (duels[:3], "3 different"), (duels[:1] * 20, "1 different"):
        with pytest.raises(InputError, match=cause):
            assess(few)
    with pytest.raises(InputError, match="1 duels are marked"):
        assess(duels, marks=[Mark(0, "Coach", 1, 2)])
