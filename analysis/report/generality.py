"""Which results generalise beyond the scenes that were shown, and which do not."""

from collections.abc import Iterator
from typing import NamedTuple

from camstudy.analysis.display import joined
from camstudy.analysis.meanings import meanings_of
from camstudy.analysis.plan import PlannedAnalysis, prepare_all
from camstudy.protocols.protocol import Protocol


class _Use(NamedTuple):
    planned: PlannedAnalysis
    factor: str
    as_random: bool


def _uses(protocol: Protocol) -> Iterator[_Use]:
    """Each test that pools over a sampled factor, and whether it treats the factor as random."""
    for planned in prepare_all(protocol):
        analysis, params = planned.analysis, planned.analysis.params
        if analysis.kind == "order_bias":
            continue  # It checks the procedure, and claims nothing about scenes.
        marked = [x for part in planned.parts for x in meanings_of(protocol, part).random]
        apart = {
            column
            for keys, column in analysis.columns().items()
            if keys[0] != "levels" and (keys[0] != "where" or len(params.where[column]) == 1)
        }
        random: list[str] = []
        if hasattr(analysis, "random_columns"):
            random = list(analysis.random_columns(tuple(marked)))
        elif hasattr(params, "random"):
            random = [params.random] if params.random else [x for x in marked if x not in apart]
        for factor in dict.fromkeys([*marked, *random]):
            if factor in random and not planned.source and factor != "participant":
                yield _Use(planned, factor, True)
            elif factor not in (*apart, "participant") and hasattr(params, "alpha"):
                yield _Use(planned, factor, False)


def pooling_warnings(protocol: Protocol) -> list[str]:
    """A warning for each planned test that treats a factor marked ``random`` as fixed."""
    return [
        f"{planned.entry.place()}: “{planned.title}” pools over `{factor}`, which is marked "
        "random, and treats it as fixed. Its p-values hold only for the levels shown, and are too "
        "small for a claim about others. Use `mixed`, or `scaling` for paired choices."
        for planned, factor, as_random in _uses(protocol)
        if not as_random
    ]


def generality(protocol: Protocol) -> str:
    """Sentences for the methods section on what the results generalise to."""
    titles: dict[str, list[str]] = {}
    for planned, factor, as_random in _uses(protocol):
        if as_random:
            title = getattr(planned.analysis.params, "title", None)
            untitled = f"the “{planned.entry.kind}” analysis of “{planned.part}”"
            titles.setdefault(factor, []).append(f"“{title}”" if title else untitled)
    if not titles:
        return "Scenes were treated as fixed, so the results hold for the scenes shown."
    said = [
        f"In {joined(named)}, {factor} was a random factor, so the results generalise to others "
        "like those shown."
        for factor, named in titles.items()
    ]
    return " ".join([*said, "Any other result holds for the scenes shown."])
