"""Runs one model over labelled matches, and scores the messages that the analyzer sends."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from backcourt_models.match_log import standing
from backcourt_models.messages import AttackSpan, Play
from backcourt_models.recording import Recording
from backcourt_models.tactics.model import TacticModel
from backcourt_offline.analysis import analyze
from backcourt_offline.evaluation import recognition
from backcourt_offline.evaluation.detection import frame_by_frame
from backcourt_offline.evaluation.forecasts import LEADS_MS, Call, CalledRun, calls_in, score_lead
from backcourt_offline.evaluation.labelled import LabelledMatch
from backcourt_offline.evaluation.plays import LabelledRun, mean, meanings_of, run_at, score_plays

PROMPT_MS = 1000
"""A `play` message is meant to be sent within this time of the play's end."""


@dataclass
class Scorer:
    """Takes matches one at a time, and keeps only what the scores need."""

    model: TacticModel
    labelled: list[tuple[list[Play], list[LabelledRun]]] = field(default_factory=list)
    runs: list[CalledRun] = field(default_factory=list)
    delays_ms: list[int] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    attacks: int = 0
    shots: list[recognition.Credit] = field(default_factory=list)
    possessions: list[recognition.Credit] = field(default_factory=list)

    def add(self, recording: Recording, match: LabelledMatch) -> None:
        """Analyze a match. Only plays that are scored are timed, since that is much slower."""
        runs = match.runs if self.model.has_plays("offence") else None
        timed = [] if runs is None else list(frame_by_frame(recording, self.model))
        sent = [message for message, _ in timed] or list(analyze(recording, self.model))
        final, calls = standing(sent), calls_in(sent)
        self.calls += calls
        self.attacks += sum(isinstance(message, AttackSpan) for message in final)
        if runs is not None:
            self.labelled.append(([m for m in final if isinstance(m, Play)], runs))
            self.runs += ((run, calls) for run in runs if run.counts)
            self.delays_ms += (t_ms - m.end_ms for m, t_ms in timed if isinstance(m, Play))
        if match.truth is not None:
            self.shots += recognition.shot_credits(final, match.truth.shots)
            self.possessions += recognition.possession_credits(final, match.truth.possessions)

    def _seen(self) -> Iterator[tuple[str, str]]:
        """Each tactic with the true play that it was found in: by run, or else by shot."""
        for plays, runs in self.labelled:
            for play in plays:
                if (run := run_at(play.t_ms, play.end_ms, runs)) and run.counts:
                    yield play.tactic, run.name
        if not self.labelled:
            yield from ((s.tactic, s.play) for s in self.shots if s.tactic and s.play)

    def scores(self) -> dict[str, Any]:
        """Those of `plays`, `shots`, `possessions` and `forecasts` that can be scored."""
        meanings = meanings_of(self.model.offence.tactics, self._seen())
        scores: dict[str, Any] = {}
        if self.labelled:
            scores["plays"] = score_plays(self.labelled, meanings) | {
                "median_delay_s": median(self.delays_ms) / 1000 if self.delays_ms else None,
                "sent_within_1_s": mean(delay <= PROMPT_MS for delay in self.delays_ms),
            }
        if self.shots:
            scores["shots"] = recognition.score_shots(self.shots, meanings)
        if self.possessions and self.model.has_plays("offence"):
            scores["possessions"] = recognition.score_credits(self.possessions, meanings)
        if self.model.offence.templates:
            scores["forecasts"] = {
                "calls_per_attack": len(self.calls) / self.attacks if self.attacks else None,
                "came_true": mean(call.came_true for call in self.calls),
                "confidence": mean(call.forecast.confidence for call in self.calls),
                "leads": [score_lead(self.runs, meanings, ms) for ms in LEADS_MS if self.runs],
            }
        return scores
