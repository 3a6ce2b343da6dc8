"""The order of steps in a session. It depends only on the protocol, its seed and the slot."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from camstudy.core.stream import Stream
from camstudy.protocols import counterbalance
from camstudy.protocols.crossing import Crossing
from camstudy.protocols.factors import Levels, matches, text_of
from camstudy.protocols.format import AnyStep, Order
from camstudy.protocols.parts import Part
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.steps import Questionnaire, Screens

if TYPE_CHECKING:
    from camstudy.protocols.sampling import Dealer

LIMIT_PERMUTED = 12
"""The most things that ``permutations`` will order."""
ROUNDS = 2
"""How many slots each group has in a block of `allocation: random`."""


@dataclass(frozen=True)
class Trial:
    """One trial. Blocks and trials count from 1 within their part."""

    part: str
    block: int
    trial: int
    levels: Levels
    seed: int
    practice: bool = False
    groups: Levels = field(default_factory=dict)
    last: bool = False
    """Whether the trial is one of those listed under the part's ``then``."""
    check: int = 0
    """For an attention check: its number among the part's ``checks``, from 1."""


@dataclass(frozen=True)
class Interlude:
    """A scheduled step other than a trial, such as instructions, a break or a questionnaire."""

    step: Screens
    part: str | None = None
    """The name of the part that contains this step, if any."""
    ahead_of: tuple[int, Levels] | None = None
    """The number of the block that follows this step, and the levels of its first trial."""


Step = Trial | Interlude


def schedule(protocol: Protocol, slot: int) -> list[Step]:
    """Every step of a slot's session. Slots count from 1."""
    return _Plan(protocol, slot).steps


def trials(protocol: Protocol, slot: int) -> list[Trial]:
    """A slot's trials, practice included."""
    return [step for step in schedule(protocol, slot) if isinstance(step, Trial)]


def allocated(protocol: Protocol, slot: int) -> tuple[int, int]:
    """How many earlier slots are in a slot's group, and that group's index."""
    count = len(protocol.groups)
    if protocol.definition.allocation == "rotation":
        return divmod(slot - 1, count)
    block, place = divmod(slot - 1, ROUNDS * count)
    dealt = Stream(protocol.seed, "allocation", block).shuffled([*range(count)] * ROUNDS)
    return block * ROUNDS + dealt[:place].count(dealt[place]), dealt[place]


def first_slots(protocol: Protocol, most: int | None = None) -> list[int]:
    """The first slot of each group, or of the ``most`` groups that come first."""
    slots = range(1, ROUNDS * len(protocol.groups) + 1)
    return list(islice((slot for slot in slots if not allocated(protocol, slot)[0]), most))


def groups_of(protocol: Protocol, slot: int) -> Levels:
    """A slot's level of each between-participant factor."""
    return protocol.groups[allocated(protocol, slot)[1]]


def conditions_of(protocol: Protocol, part: str, slot: int) -> list[Levels]:
    """The conditions of a part that a slot is shown: all of its group's, or its sample of them."""
    index, group = allocated(protocol, slot)
    if protocol.parts[part].sample and (dealer := dealer_of(protocol, part, group)):
        return dealer.hand(index)
    return protocol.crossings[part].cells(protocol.groups[group])


@lru_cache(maxsize=256)
def dealer_of(protocol: Protocol, part: str, group: int) -> "Dealer | None":
    """What deals a part's samples in the group with this index. None if it has no conditions."""
    from camstudy.protocols.sampling import Dealer

    crossing = protocol.crossings[part]
    cells, stream = crossing.cells(protocol.groups[group]), Stream(protocol.seed, part, "sample")
    if group and cells == crossing.cells(protocol.groups[0]):
        return dealer_of(protocol, part, 0)
    size, paired = crossing.part.sample or len(cells), bool(crossing.part.paired)
    return Dealer(cells, size, paired, stream) if cells else None


def orders(protocol: Protocol, slot: int) -> dict[str, str]:
    """A slot's groups, and its row of everything that is counterbalanced, by name."""
    plan = _Plan(protocol, slot, shuffle=False)
    return {name: text_of(level) for name, level in plan.groups.items()} | plan.orders


@lru_cache(maxsize=8)
def dimensions(protocol: Protocol) -> dict[str, int]:
    """Count the orders of each thing that is counterbalanced over slots, in the file's order."""
    sizes: dict[str, int] = {}
    for where, step in protocol.steps:
        found: list[tuple[str, Any, int, int]] = []
        if isinstance(step, Order):
            found.append((_order_name(protocol, step), step.order, len(step.of), 1))
        elif isinstance(step, Part):
            for name, factor in step.blocked.items():
                found.append(
                    (f"{step.part}.{name}", factor.blocked or "fixed", len(factor.levels), 1)
                )
            crossing = protocol.crossings[step.part]
            for groups in protocol.groups if crossing.order != "mixed" else ():
                for cells in _blocks(step, crossing.cells(groups)).values():
                    found.append((step.part, crossing.order, len(cells), step.repeats))
        for name, ordering, n, repeats in found:
            if ordering == "permutations" and n * repeats > LIMIT_PERMUTED:
                message = f"{n * repeats} things have too many permutations; the limit is 12"
                raise protocol.document.error(where, message, "Use `williams` or `shuffled`.")
            sizes[name] = math.lcm(sizes.get(name, 1), counterbalance.rows(ordering, n, repeats))
    return {name: size for name, size in sizes.items() if size > 1}


def cycle(protocol: Protocol) -> int:
    """The fewest slots that use every order equally often in every group."""
    shuffled = protocol.definition.allocation == "random" and protocol.definition.groups
    sizes = [*dimensions(protocol).values(), ROUNDS if shuffled else 1]
    return len(protocol.groups) * math.lcm(*sizes)


def _blocks(part: Part, cells: list[Levels]) -> dict[tuple[str, ...], list[Levels]]:
    blocks: dict[tuple[str, ...], list[Levels]] = {}
    for levels in cells:
        key = tuple(text_of(levels[name]) for name in part.blocked)
        blocks.setdefault(key, []).append(levels)
    return blocks


def _order_name(protocol: Protocol, order: Order) -> str:
    number = [step is order for _, step in protocol.steps if isinstance(step, Order)].index(True)
    return f"order of parts {number + 1}" if number else "order of parts"


def _branch_name(branch: Sequence[AnyStep], number: int) -> str:
    names = [step.part for step in branch if isinstance(step, Part) and not step.practice]
    names = names or [step.questionnaire for step in branch if isinstance(step, Questionnaire)]
    return "+".join(names) or f"branch {number + 1}"


class _Plan:
    def __init__(self, protocol: Protocol, slot: int, shuffle: bool = True) -> None:
        self.protocol = protocol
        self.slot = slot
        self.shuffle = shuffle
        self.groups = groups_of(protocol, slot)
        sizes = dimensions(protocol)
        self.index = allocated(protocol, slot)[0]
        dealt = counterbalance.deal(self.index, list(sizes.values()))
        self.rows = dict(zip(sizes, dealt, strict=True))
        self.orders: dict[str, str] = {}
        self.steps = list(self.flow(protocol.definition.flow))

    def stream(self, *key: object) -> Stream:
        return Stream(self.protocol.seed, self.slot, *key)

    def note(self, name: str, labels: Sequence[str]) -> None:
        if name in self.rows:
            self.orders.setdefault(name, ", ".join(labels))

    def flow(
        self,
        steps: Sequence[AnyStep],
        part: str | None = None,
        ahead_of: tuple[int, Levels] | None = None,
    ) -> Iterator[Step]:
        for step in steps:
            if not matches(self.groups, step.only):
                continue
            if isinstance(step, Part):
                yield from self.part(self.protocol.crossings[step.part])
            elif isinstance(step, Order):
                name = _order_name(self.protocol, step)
                row, stream = self.rows.get(name, 0), self.stream(name)
                order = counterbalance.arrange(step.order, len(step.of), row, stream)
                self.note(name, [_branch_name(step.of[i], i) for i in order])
                for i in order:
                    yield from self.flow(step.of[i])
            else:
                yield Interlude(step, part, ahead_of)

    def part(self, crossing: Crossing) -> Iterator[Step]:
        part = crossing.part
        blocks = self.ordered_trials(crossing, self.ordered_blocks(crossing))
        if not self.shuffle:
            return
        if part.together:
            blocks = self.positioned(crossing, blocks)
        checks = self.mix_in_checks(crossing, blocks)
        seeds = self.stream(part.part, "seeds")
        number = 0
        for block, cells in enumerate(blocks, 1):
            if block > 1:
                yield from self.flow(part.between_blocks, part.part)
            yield from self.flow(part.before_each_block, part.part, (block, cells[0]))
            for i, levels in enumerate(cells + (crossing.last if block == len(blocks) else [])):
                number += 1
                seed, last = seeds.below(2**31), i >= len(cells)
                place, check = (part.part, block, number), checks.get(id(levels), 0)
                yield Trial(*place, levels, seed, part.practice, self.groups, last, check)
                yield from self.flow(part.after.get(number, ()), part.part)
                if i == len(cells) - 1:
                    yield from self.flow(part.after_each_block, part.part)

    def positioned(self, crossing: Crossing, blocks: list[list[Levels]]) -> list[list[Levels]]:
        """Place the levels that are shown together, by the rows of a Williams square.

        A person's conditions take the rows in turn, and each slot starts one row further on.
        """
        places = crossing.part.places
        declared = {id(levels): i for i, levels in enumerate(crossing.crossed)}
        shown = [id(one) for cells in blocks for one in cells]
        rows: dict[int, list[int]] = {}
        start = self.index * (crossing.part.sample or 1)
        for i, key in enumerate(sorted(shown, key=declared.__getitem__)):
            rows.setdefault(key, []).append(start + i)

        def placed(levels: Levels) -> Levels:
            order = counterbalance.williams(len(places), rows[id(levels)].pop())
            return levels | {at: levels[places[i]] for at, i in zip(places, order, strict=True)}

        return [[placed(levels) for levels in cells] for cells in blocks]

    def mix_in_checks(self, crossing: Crossing, blocks: list[list[Levels]]) -> dict[int, int]:
        """Insert the attention checks, and return each one's number by the ``id`` of its levels.

        A check joins the block that has its levels, or else the one with the fewest checks. In a
        block, each falls at random in a stretch of its own, and never first.
        """
        stream = self.stream(crossing.part.part, "checks")
        waiting: list[list[Levels]] = [[] for _ in blocks]
        for levels in stream.shuffled(crossing.checks) if blocks else ():
            held = {name: levels[name] for name in crossing.part.blocked}
            fitting = [i for i, cells in enumerate(blocks) if matches(cells[0], held)]
            open_to = stream.shuffled(fitting or range(len(blocks)))
            waiting[min(open_to, key=lambda i: len(waiting[i]))].append(levels)
        for cells, checks in zip(blocks, waiting, strict=True):
            count = len(cells)
            for i in reversed(range(len(checks))):
                cells.insert(1 + (i * count + stream.below(count)) // len(checks), checks[i])
        return {id(levels): number for number, levels in enumerate(crossing.checks, 1)}

    def ordered_blocks(self, crossing: Crossing) -> list[list[Levels]]:
        part = crossing.part
        stream = self.stream(part.part, "blocks")
        keys: list[tuple[str, ...]] = [()]
        for name, factor in part.blocked.items():
            levels = [text_of(level) for level in factor.levels]
            dimension, outer, keys = f"{part.part}.{name}", keys, []
            for key in outer:
                row = self.rows.get(dimension, 0)
                order = counterbalance.arrange(factor.blocked or "fixed", len(levels), row, stream)
                self.note(dimension, [levels[i] for i in order])
                keys += [(*key, levels[i]) for i in order]
        if part.sample and not self.shuffle:
            return []
        blocks = _blocks(part, conditions_of(self.protocol, part.part, self.slot))
        return [blocks[key] for key in keys if key in blocks]

    def ordered_trials(self, crossing: Crossing, blocks: list[list[Levels]]) -> list[list[Levels]]:
        part = crossing.part
        stream = self.stream(part.part, "trials")
        if not self.shuffle and part.part not in self.rows:
            return []
        if part.max_run:
            return self.limited(crossing, blocks, stream)
        if crossing.order == "mixed":
            return [stream.shuffled(cells * part.repeats) for cells in blocks]
        ordered = []
        for cells in blocks:
            row = self.rows.get(part.part, 0)
            order = counterbalance.arrange(crossing.order, len(cells), row, stream, part.repeats)
            ordered.append([cells[i] for i in order])
            free = [
                c for c in crossing.columns if c not in (*part.blocked, "pair") and "." not in c
            ]
            labels = ["/".join(text_of(cells[i].get(name)) for name in free) for i in order]
            self.note(part.part, labels if len(", ".join(labels)) <= 80 else [f"row {row + 1}"])
        return ordered

    def limited(
        self, crossing: Crossing, blocks: list[list[Levels]], stream: Stream
    ) -> list[list[Levels]]:
        part, n = crossing.part, crossing.part.repeats
        if crossing.order == "mixed":
            blocks, n = [cells * n for cells in blocks], 1
        runs = counterbalance.shuffle_runs(
            [cells for cells in blocks for _ in range(n)], part.max_run, stream
        )
        if runs is None:
            raise self.protocol.document.error(
                (*crossing.where, "max_run"),
                f"no order of the trials was found that keeps this limit (slot {self.slot})",
                "Raise the limit, or give the levels more equal numbers of trials.",
            )
        return [[one for run in runs[i : i + n] for one in run] for i in range(0, len(runs), n)]
