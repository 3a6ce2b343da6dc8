"""A design's balance and confounds, counted from the schedules themselves."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from camstudy.protocols.crossing import Crossing
from camstudy.protocols.factors import Level, Levels, text_of
from camstudy.protocols.parts import PAIR_COLUMNS, VARIED_KEYS
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.schedule import Trial, cycle, orders
from camstudy.protocols.variables import names_in
from camstudy.study.study import Study

LIMIT_SLOTS = 2000
"""The most slots whose orders are counted."""
_UNFORESEEN = "mixed", "permutations"


def slot_orders(protocol: Protocol) -> list[dict[str, str]]:
    """List the groups and orders of each planned slot."""
    return [orders(protocol, slot) for slot in range(1, min(protocol.slots, LIMIT_SLOTS) + 1)]


def balance(protocol: Protocol) -> dict[str, Counter[str]]:
    """How many of the planned slots get each group and each order."""
    counts: dict[str, Counter[str]] = {}
    for dealt in slot_orders(protocol):
        for name, order in dealt.items():
            counts.setdefault(name, Counter())[order] += 1
    return counts


def confounds(study: Study) -> Iterator[str]:
    """Warn of each confound or imbalance that could make the design mislead."""
    protocol = study.protocol
    if protocol.slots % (size := cycle(protocol)):
        enough = (protocol.slots // size + 1) * size
        yield (
            f"{protocol.slots} slots do not use every order equally often. "
            f"Make `slots` a multiple of {size}, such as {enough}."
        )
    dealt = slot_orders(protocol)
    for a, b in combinations(balance(protocol), 2):
        both = [one for one in dealt if a in one and b in one]
        if len(both) > 1 and _always_together(both, a, b):
            needed = len({one[a] for one in both}) * len({one[b] for one in both})
            yield (
                f"`{a}` and `{b}` always go together in these slots, so their effects cannot be "
                f"told apart. Crossing them takes at least {needed * len(protocol.groups)} slots."
            )
    for name, crossing in protocol.crossings.items():
        if not crossing.part.practice:
            yield from (f"{study.place(name)}: {text}" for text in _within(study, crossing))


def _always_together(rows: list[Levels] | list[dict[str, str]], a: str, b: str) -> bool:
    """Whether two factors both vary and the level of one always determines that of the other."""
    pairs = {(row.get(a), row.get(b)) for row in rows}
    sizes = [len({pair[i] for pair in pairs}) for i in (0, 1)]
    return min(sizes) > 1 and len(pairs) == max(sizes)


def _within(study: Study, crossing: Crossing) -> Iterator[str]:
    part = crossing.part
    cells = crossing.cells(study.protocol.groups[0])
    plain = [
        name for name in part.factors if name not in (part.compared, part.adaptive, part.adjusted)
    ]
    for a, b in combinations(plain, 2):
        if _always_together(cells, a, b):
            yield f"after exclusions, `{a}` and `{b}` go together: their effects are confounded."
    for name, factor in part.blocked.items():
        if factor.blocked == "fixed" and len(factor.levels) > 1:
            yield f"everyone gets `{name}` in one order, so it is confounded with practice."
    if part.order == "fixed" and len(cells) > 1 and set(crossing.columns) - set(part.blocked):
        yield "everyone gets the trials in one order, so conditions are confounded with position."
    for levels in part.then:
        shown = ", ".join(f"{name} = {text_of(level)}" for name, level in levels.items())
        yield f"`{shown}` always comes last, so it is confounded with practice and fatigue."
    used = names_in(part.model_dump(include=VARIED_KEYS))
    used |= names_in(
        part.model_dump(include={"before_each_block", "after_each_block", "between_blocks"})
    )
    for name in part.factors:
        if not any(
            word.split(".")[0] in (name, *PAIR_COLUMNS * (name == part.paired)) for word in used
        ):
            yield f"nothing uses `${name}`, so its levels are all the same trial."
    if part.paired and (lopsided := _one_way_only(cells)):
        yield f"`{lopsided}` is shown in one order only, so order bias will look like preference."
    if (size := _predictable_run(study, crossing)) and crossing.order not in _UNFORESEEN:
        yield (
            f"all {size} conditions come before any is repeated, so the answer to every "
            f"{('second', 'third')[size - 2]} trial follows from those before. Use `order: mixed`."
        )
    plainly = [check for check in part.checks if part.paired and isinstance(check.correct, Level)]
    sides = {text_of(check.correct) == text_of(check.levels["first"]) for check in plainly}
    if len(plainly) == len(part.checks) > 1 and len(sides) == 1:
        yield "every check is passed by choosing one side. Swap `first` and `second` in some."


def _predictable_run(study: Study, crossing: Crossing) -> int:
    """The size of a repeated run of trials that is so short that it gives its last answer away."""
    part, group = crossing.part, study.protocol.groups[0]
    cells = crossing.cells(group)
    block = [c for c in cells if all(c[name] == cells[0][name] for name in part.blocked)]
    if part.repeats < 2 or part.sample or not 2 <= len(block) <= 3:
        return 0
    expected = [study.task(Trial(part.part, 1, 1, c, 0, groups=group)).expected for c in block]
    answers = {
        text_of(right) == text_of(cell["first"]) if part.paired else text_of(right)
        for right, cell in zip(expected, block, strict=True)
        if right is not None
    }
    return len(block) if len(answers) > 1 else 0


def _one_way_only(cells: list[Levels]) -> str | None:
    shown = Counter((cell["first"], cell["second"]) for cell in cells)
    return next((text_of(c["pair"]) for c in cells if not shown[c["second"], c["first"]]), None)
