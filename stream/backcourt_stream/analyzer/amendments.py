"""Changes that people make to a shot's recognitions: an analyst's correction, a coach's names."""

from msgspec.structs import replace

from backcourt_models.errors import RecordError
from backcourt_models.messages import Recognition
from backcourt_models.model import TacticModel
from backcourt_models.records import Correction
from backcourt_models.silhouette import NOISE
from backcourt_stream.analyzer.attempt import Attempt


def _as_tactic(recognition: Recognition, tactic: str, model: TacticModel) -> Recognition | None:
    """The recognition with a tactic under the model's names, or None if the model lacks it."""
    catalogue = model.catalogue(recognition.side)
    for known, lead in zip(catalogue.tactics, catalogue.leads, strict=True):
        if known.id == tactic and lead == NOISE:
            return _as_noise(recognition, "dismissed")
        if known.id == tactic:
            named = catalogue.tactics[lead]
            return replace(
                recognition,
                tactic=named.id,
                name=named.name,
                public_name=named.public_name,
                reason=None,
            )
    return None


def _as_noise(recognition: Recognition, reason: str) -> Recognition:
    return replace(recognition, tactic=None, name=None, public_name=None, reason=reason)


def correct(attempt: Attempt, correction: Correction, model: TacticModel | None) -> None:
    """Apply a correction. Raises RecordError, having changed nothing, for an unknown tactic."""

    def corrected(recognition: Recognition) -> Recognition:
        if correction.tactic is None:
            return replace(_as_noise(recognition, "corrected"), confidence=0.0)
        named = None if model is None else _as_tactic(recognition, correction.tactic, model)
        if named is None:
            raise RecordError(f"the model has no {recognition.side} tactic {correction.tactic!r}")
        return replace(named, confidence=1.0)

    attempt.recognitions = tuple(
        corrected(r) if r.side == correction.side else r for r in attempt.recognitions
    )
    if correction.outcome is not None:
        attempt.shot = replace(attempt.shot, outcome=correction.outcome)


def rename(attempt: Attempt, model: TacticModel) -> None:
    """Give an attempt's tactics the names that a new model has for them."""
    attempt.recognitions = tuple(
        (r.tactic and _as_tactic(r, r.tactic, model)) or r for r in attempt.recognitions
    )
