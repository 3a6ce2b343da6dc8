"""How well the planned slots cover a sampled design, and whether its pairs link every level."""

from collections import Counter
from collections.abc import Iterable, Iterator

from camstudy.analysis.display import counted, joined
from camstudy.analysis.plan import prepare_all
from camstudy.core.errors import UserError
from camstudy.core.kinds import is_plugin
from camstudy.protocols.crossing import Crossing
from camstudy.protocols.factors import Levels, matches, text_of
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.schedule import conditions_of, dealer_of, first_slots, groups_of
from camstudy.study.checks.design import LIMIT_SLOTS

Hand = tuple[Levels, list[Levels]]
"""A slot's groups, and its conditions in one part."""
_SIDES = "first", "second"


def coverage(protocol: Protocol) -> tuple[list[str], list[str]]:
    """Describe each part that has a ``sample``, and warn of conditions that nobody would see."""
    lines, warnings = [], []
    for name, crossing in protocol.crossings.items():
        size = 0 if crossing.part.practice else crossing.part.sample
        if not size or not (hands := _hands(protocol, crossing)):
            continue
        present = [one for one in protocol.groups if any(one is groups for groups, _ in hands)]
        seen = Counter({_key(groups, c): 0 for groups in present for c in crossing.cells(groups)})
        seen.update(_key(groups, cell) for groups, hand in hands for cell in hand)
        cells = crossing.cells(hands[0][0])
        lines.append(
            f"Coverage of {name}: each slot gets {size} of {counted(len(cells), 'condition')}; "
            f"over {counted(len(hands), 'slot')}, each comes {_times(seen.values())}"
            f"{' in each group' if protocol.definition.groups else ''}."
        )
        if spread := list(_spread(crossing, hands)):
            lines.append(f"  For each person: {', '.join(spread)}.")
        dealer = dealer_of(protocol, name, protocol.groups.index(hands[0][0]))
        if dealer and len(set(seen.values())) > 1:
            slots = dealer.cycle * len(protocol.groups)
            lines.append(f"  All would come equally often with a multiple of {slots} slots.")
        place = protocol.document.place((*crossing.where, "sample"))
        if unseen := list(seen.values()).count(0):
            warnings.append(
                f"{place}: no planned slot gets {unseen} of the {len(seen)} conditions. "
                "Raise `sample` or `slots`."
            )
        if size > len(cells):
            warnings.append(f"{place}: this is more than the {len(cells)} conditions: some repeat.")
    return lines, warnings


def unlinked_scales(protocol: Protocol) -> Iterator[UserError]:
    """Refuse each planned ``scaling`` whose levels are not all linked by chains of pairs."""
    for planned in prepare_all(protocol):
        crossing, params = protocol.crossings.get(planned.part), planned.analysis.params
        if planned.entry.kind != "scaling" or is_plugin(type(planned.analysis)):
            continue
        if not (crossing and crossing.part.paired) or (params.first, params.second) != _SIDES:
            continue
        known = {*protocol.definition.groups, *crossing.columns}
        where = {name: list(levels) for name, levels in params.where.items() if name in known}
        graphs: dict[str, set[tuple[str, str]]] = {}
        for groups, hand in _hands(protocol, crossing):
            for levels in (groups | cell for cell in hand + crossing.last):
                if matches(levels, where):
                    cell = ", ".join(f"{n} = {text_of(levels[n])}" for n in params.by if n in known)
                    pair = text_of(levels["first"]), text_of(levels["second"])
                    graphs.setdefault(cell, set()).add(pair)
        for cell, pairs in graphs.items():
            if len(islands := _islands(pairs)) > 1:
                apart = " with ".join(f"`{joined(sorted(one), 8)}`" for one in islands[:2])
                yield UserError(
                    f"no chain of pairs in `{planned.part}` links {apart}"
                    f"{cell and f' where {cell}'}, so they cannot be put on one scale",
                    place=planned.entry.place(),
                    remedy="Exclude fewer pairs, or raise `sample` or `slots`.",
                )
                break


def _islands(pairs: Iterable[tuple[str, str]]) -> list[set[str]]:
    """The sets of levels that chains of pairs link."""
    islands: list[set[str]] = []
    for pair in sorted(pairs):
        touched = [one for one in islands if one & set(pair)]
        islands = [one for one in islands if one not in touched] + [set(pair).union(*touched)]
    return islands


def _hands(protocol: Protocol, crossing: Crossing) -> list[Hand]:
    """The hand of each planned slot that does the part. Without a sample, one for each group."""
    part = crossing.part
    slots = range(1, min(protocol.slots, LIMIT_SLOTS) + 1) if part.sample else first_slots(protocol)
    return [
        (groups, hand)
        for slot in slots
        if matches(groups := groups_of(protocol, slot), part.only)
        and (hand := conditions_of(protocol, part.part, slot))
    ]


def _key(groups: Levels, cell: Levels) -> tuple[str, ...]:
    return tuple(map(text_of, (*groups.values(), *cell.values())))


def _spread(crossing: Crossing, hands: list[Hand]) -> Iterator[str]:
    """Say how often one person gets each level of each factor, and each pair."""
    part = crossing.part
    names = [
        name for name in part.factors if name not in (part.together, part.adaptive, part.adjusted)
    ]
    names += [*(["pair"] if part.paired else []), *(crossing.rows[0] if crossing.rows else ())][:4]
    for name in names:
        columns = _SIDES if name == part.paired else [name]
        counts: list[int] = []
        for _, hand in hands:
            own = Counter(text_of(cell[at]) for cell in hand for at in columns)
            counts += own.values()
            if len(own) < len(crossing.levels[name]):
                counts.append(0)
        yield f"each {name} {_times(counts)}"


def _times(counts: Iterable[int]) -> str:
    found = sorted(set(counts))
    if len(found) == 1:
        return {1: "once", 2: "twice"}.get(found[0], f"{found[0]} times")
    return f"{found[0]} {'or' if found[-1] == found[0] + 1 else 'to'} {found[-1]} times"
