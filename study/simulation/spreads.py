"""The spreads of an effect that ``power`` tries where a protocol declares none."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from camstudy.analysis.meanings import meanings_of
from camstudy.analysis.plan import prepare_all
from camstudy.participants.observers import Assumed
from camstudy.protocols.behaviour import Behaviour, Simulate
from camstudy.protocols.protocol import Protocol

_TRIED = [
    {"effect_spread": 0.0, "item_spread": 0.0},
    {"effect_spread": 0.3, "item_spread": 0.0},
    {"effect_spread": 0.3, "item_spread": 0.3},
    {"effect_spread": 0.6, "item_spread": 0.6},
]
"""For the default ``noise``. They grow with it, so that they suit a rating on any scale."""


class Scenario(NamedTuple):
    """One set of assumptions, and the analyses to run under it."""

    assumed: Assumed
    analyses: dict[int, dict[str, float]]
    """By number: the spreads that were assumed for the analysis's part."""


def scenarios(protocol: Protocol, numbers: Sequence[int]) -> list[Scenario]:
    """What to simulate. The first has every analysis, and is the only one if all is declared."""
    plan, found = prepare_all(protocol), list[Scenario]()
    for tried in _TRIED:
        assumed = {name: _assumed(protocol, name, tried) for name in _parts(protocol, numbers)}
        analyses = {}
        for number in numbers:
            own = next(filter(None, (assumed[name] for name in plan[number - 1].parts)), {})
            if all(one.analyses.get(number) != own for one in found):
                analyses[number] = own
        if analyses:
            found.append(Scenario(assumed, analyses))
    return found


def spread_remarks(protocol: Protocol, numbers: Sequence[int]) -> Iterator[str]:
    """Say which spreads are tried for want of a declaration, and which declared one is idle."""
    for name in _parts(protocol, numbers):
        if keys := list(_assumed(protocol, name, _TRIED[0])):
            yield (
                f"`{name}` declares no {' and no '.join(f'`{key}`' for key in keys)} under "
                "`simulate`, so several are tried. A spread of 0 gives the most that power can be."
            )
        simulate = _simulate(protocol, name)
        items = any(case.item_spread for case in (simulate, *simulate.when))
        if items and not meanings_of(protocol, name).random:
            yield f"`item_spread` does nothing in `{name}`, since no factor is marked `random`."


def _parts(protocol: Protocol, numbers: Sequence[int]) -> list[str]:
    plan = prepare_all(protocol)
    return list(dict.fromkeys(name for number in numbers for name in plan[number - 1].parts))


def _simulate(protocol: Protocol, name: str) -> Simulate:
    return (protocol.parts.get(name) or protocol.questionnaires[name]).simulate


def _assumed(protocol: Protocol, name: str, tried: dict[str, float]) -> dict[str, float]:
    """Those of the spreads that would matter in this part or questionnaire, and are undeclared."""
    crossing = protocol.crossings.get(name) or protocol.about(name)
    factors = crossing.part.factors.values() if crossing else ()
    matters = {
        "effect_spread": any(not factor.random for factor in factors),
        "item_spread": any(factor.random for factor in factors),
    }
    simulate = _simulate(protocol, name)
    declared = {key for case in (simulate, *simulate.when) for key in case.model_fields_set}
    unit = simulate.noise / Behaviour().noise or 1.0
    return {
        key: float(f"{value * unit:.2g}")
        for key, value in tried.items()
        if matters[key] and key not in declared
    }
