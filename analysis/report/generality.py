"""Which results generalise beyond the scenes that were shown, and which do not."""

from collections.abc import Iterator

from camstudy.analysis.contract import RandomParams
from camstudy.analysis.display import joined
from camstudy.analysis.plan import prepare_all
from camstudy.protocols.protocol import Protocol


def pooling_warnings(protocol: Protocol) -> Iterator[str]:
    """Warn of each test that pools over a factor marked ``random``, and may not allow for it."""
    for planned in prepare_all(protocol):
        analysis = planned.analysis
        if planned.replaced:
            yield (
                f"{planned.entry.place()}: “{planned.title}” cannot allow for the random factor "
                f"`{analysis.params.random[0]}` as planned. The report will run `{analysis.kind}` "
                "in a way that can, and say so."
            )
        elif error := planned.refused:
            yield f"{planned.entry.place()}: {error.message}. {error.remedy}"
        if hasattr(analysis.params, "alpha") and not isinstance(analysis.params, RandomParams):
            for factor in analysis.pooled(analysis.marked_random):
                yield (
                    f"{planned.entry.place()}: “{planned.title}” pools over `{factor}`, which is "
                    "marked random. Unless the plug-in allows for that, its p-values are too "
                    "small for a claim about other levels."
                )


def generality(protocol: Protocol) -> str:
    """Sentences for the methods section on what the results generalise to."""
    plan, titles = prepare_all(protocol), dict[str, list[str]]()
    for planned in plan:
        title = getattr(planned.analysis.params, "title", None)
        untitled = f"the “{planned.analysis.kind}” analysis of “{planned.part}”"
        for factor in planned.random:
            titles.setdefault(factor, []).append(f"“{title}”" if title else untitled)
    if not titles:
        return "Scenes were treated as fixed, so the results hold for the scenes shown."
    said = [
        f"In {'every analysis' if len(named) == len(plan) > 1 else joined(named, len(named))}, "
        f"{factor} was a random factor, so the results generalise to others like those shown."
        for factor, named in titles.items()
    ]
    if not all(planned.random for planned in plan):
        said.append("Any other result holds for the scenes shown.")
    return " ".join(said)
