"""Shuffles with a limit on runs of one level. As with every schedule, the result is fixed."""

from collections import Counter
from collections.abc import Mapping, Sequence

from camstudy.core.stream import Stream
from camstudy.protocols.factors import Levels

ATTEMPTS = 30


def shuffle_runs(
    runs: Sequence[Sequence[Levels]], limits: Mapping[str, int], stream: Stream
) -> list[list[Levels]] | None:
    """Each run in a new order, with no level more often in a row than its factor's limit.

    The limits hold across the joins between runs. None means that no such order was found.
    """
    for _ in range(ATTEMPTS):
        placed: list[Levels] = []
        result = []
        for run in runs:
            tries = (_fit(stream.shuffled(run), placed, limits) for _ in range(ATTEMPTS))
            if (order := next(filter(None, tries), None)) is None:
                break
            placed = (placed + order)[-max(limits.values()) :]
            result.append(order)
        else:
            return result
    return None


def _fit(waiting: list[Levels], before: list[Levels], limits: Mapping[str, int]) -> list[Levels]:
    """Always take the first waiting trial that keeps the limits and leaves them keepable."""
    order = list(before)
    left = {name: Counter(trial.get(name) for trial in waiting) for name in limits}

    def fits(trial: Levels, name: str, limit: int) -> bool:
        level, run = trial.get(name), 1
        while run <= min(limit, len(order)) and order[-run].get(name) == level:
            run += 1
        commonest, count = left[name].most_common(1)[0]
        if commonest == level:
            return run <= limit and count - 1 <= limit * (len(waiting) - count + 1) - run
        return run <= limit and count <= limit * (len(waiting) - count)

    while waiting:
        for i, trial in enumerate(waiting):
            if all(fits(trial, name, limit) for name, limit in limits.items()):
                order.append(waiting.pop(i))
                break
        else:
            return []
        for name in limits:
            left[name][trial.get(name)] -= 1
    return order[len(before) :]
