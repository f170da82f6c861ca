"""The moves and attacks of recorded matches, cut by the analyzer that cuts them live."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from backcourt_models.tactics.model_file import is_model, load_model
from backcourt_offline.analysis import Cut, cut_match, cuts_in
from backcourt_offline.training.archives import is_archive, read_archive
from backcourt_offline.training.sweep import Progress
from backcourt_offline.training.teams import Aliases, with_aliases
from backcourt_stream.library.library import Library
from backcourt_stream.library.search import Filters
from backcourt_stream.sources.matches import ReadOptions, iter_matches
from backcourt_stream.sources.tables.cells import spelling_key

if TYPE_CHECKING:
    from backcourt_stream.kafka.topics import KafkaSettings


def read_cuts(
    paths: Sequence[Path],
    progress: Progress,
    *,
    kafka: KafkaSettings | None = None,
    **reading: Unpack[ReadOptions],
) -> list[Cut]:
    """Read matches, move archives and model files. Only moves and attacks stay in memory."""
    cuts: list[Cut] = []
    progress("reading matches", 0, len(paths))
    for done, path in enumerate(paths, 1):
        if is_archive(path):
            cuts += read_archive(path, sport=reading.get("sport", "handball"), kafka=kafka)
        elif is_model(path):
            cuts += cuts_in(load_model(path))
        else:
            cuts += (cut for match in iter_matches(path, **reading) for cut in cut_match(match))
        progress("reading matches", done, len(paths))
    return cuts


def kept_cuts(
    library: Library, filters: Filters, sport: str, *, both_sides: bool = False
) -> list[Cut]:
    """Read what the library has archived of the attacks that pass the filters, by club.

    With `both_sides`, the filters on teams choose only the matches.
    """
    matches = library.matches(filters)
    cuts = read_archive(library.folder, sport=sport, matches=[match.id for match in matches])
    clubs: Aliases = {(m.id, spelling_key(t.id)): t.name for m in matches for t in m.teams}
    cuts = with_aliases(cuts, clubs)
    if filters.keeps_whole_matches(both_sides=both_sides):
        return cuts
    chosen = defaultdict(list)
    for attack in library.attacks(filters, both_sides=both_sides):
        chosen[attack.match, attack.team].append(attack)
    return [
        cut
        for cut in cuts
        if any(
            cut.t_ms <= attack.end_ms and attack.start_ms <= getattr(cut, "end_ms", cut.t_ms)
            for attack in chosen[cut.match, cut.team]
        )
    ]
