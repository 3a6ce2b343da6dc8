"""Orders that balance position and carry-over, and their dealing to slots.

Schedules must never change between releases, so neither may anything here.
"""

import math
from collections.abc import Sequence

from camstudy.core.stream import Stream
from camstudy.protocols.factors import Ordering


def williams(n: int, row: int) -> list[int]:
    """A row of a Williams square. For odd ``n``, each row is followed by its mirror image."""
    shift, mirrored = divmod(row, 2) if n % 2 else (row, 0)
    order = [(shift + ((i + 1) // 2 if i % 2 else -(i // 2))) % n for i in range(n)]
    return order[::-1] if mirrored else order


def permutation(n: int, repeats: int, rank: int) -> list[int]:
    """One of the distinct orders of ``n`` things that each come ``repeats`` times, by rank."""
    left = [repeats] * n
    count = rows("permutations", n, repeats)
    rank %= count
    order = []
    for remaining in range(n * repeats, 0, -1):
        for thing in range(n):
            starting_so = count * left[thing] // remaining
            if rank < starting_so:
                break
            rank -= starting_so
        order.append(thing)
        left[thing] -= 1
        count = starting_so
    return order


def rows(ordering: Ordering, n: int, repeats: int = 1) -> int:
    """How many slots it takes to use each order once."""
    if ordering == "williams" and n > 1:
        return 2 * n if n % 2 else n
    if ordering == "permutations":
        return int(math.factorial(n * repeats) // math.factorial(repeats) ** n)
    return 1


def arrange(ordering: Ordering, n: int, row: int, stream: Stream, repeats: int = 1) -> list[int]:
    """The order of ``n`` things, ``repeats`` times over. Each repeat takes the next row."""
    if ordering == "permutations":
        return permutation(n, repeats, row)
    order: list[int] = []
    for repeat in range(repeats):
        if ordering == "williams":
            order += williams(n, row + repeat)
        else:
            order += stream.shuffled(range(n)) if ordering == "shuffled" else range(n)
    return order


def deal(index: int, sizes: Sequence[int]) -> list[int]:
    """A row of each of several orderings, for the participant with this index.

    All advance together, so each is balanced after the least common multiple of their sizes. They
    slip against each other, so every combination has occurred once after their product.
    """
    dealt = []
    earlier = 1
    for size in sizes:
        i = index % (earlier * size)
        dealt.append((i + i // math.lcm(earlier, size)) % size)
        earlier *= size
    return dealt
