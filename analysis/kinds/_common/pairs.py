"""Identify the pair of conditions that each trial showed, whatever their order."""

import re
from dataclasses import dataclass, replace

import numpy as np

from camstudy.analysis.data import Data, in_order
from camstudy.analysis.display import column_text
from camstudy.analysis.scores import Floats, Indices, Keys
from camstudy.analysis.tables import LeftOut

_NUMBER = re.compile(r"-?[\d.]+(e[-+]\d+)?")


@dataclass(frozen=True)
class Pairs:
    """Each row's two conditions, as places in ``labels``; -1 where one is blank."""

    labels: dict[str, str]
    first: Indices
    second: Indices

    @classmethod
    def of(cls, data: Data, first: str, second: str) -> "Pairs":
        """Read each row's pair from the two columns that name its conditions."""
        orders = data.order(first), data.order(second)
        every = {*orders[0], *orders[1]}
        levels = next((order for order in orders if len(order) == len(every)), in_order(every))
        first_codes, second_codes = (
            np.array([*map(levels.index, order), -1])[data.codes(column)]
            for column, order in zip((first, second), orders, strict=True)
        )
        named = data.labels.get(second, {}) | data.labels.get(first, {})
        return cls({level: named.get(level, level) for level in levels}, first_codes, second_codes)

    def of_factor(self, factor: str) -> "Pairs":
        """Put the factor's name before each label that is a number."""
        labels = {
            level: f"{column_text(factor)} {text}" if _NUMBER.fullmatch(text) else text
            for level, text in self.labels.items()
        }
        return replace(self, labels=labels)

    def counted(self, amounts: Floats) -> Floats:
        """Add up a number for each row, in a square table of first by second condition."""
        table = np.zeros((len(self.labels), len(self.labels)))
        known = (self.first >= 0) & (self.second >= 0)
        np.add.at(table, (self.first[known], self.second[known]), amounts[known])
        return table

    def as_factor(self, data: Data) -> tuple[Data, str, dict[str, Keys]]:
        """The data with the unordered pair as a factor, its name, and each level's a and b."""
        column = "pair"
        while data.has(column):
            column += " "
        levels = list(self.labels)
        low, high = np.minimum(self.first, self.second), np.maximum(self.first, self.second)
        codes = np.full(len(data), -1, dtype=np.intp)
        found, codes[low >= 0] = np.unique(
            (low * len(levels) + high)[low >= 0], return_inverse=True
        )
        members = {
            str(i): {"a": levels[i // len(levels)], "b": levels[i % len(levels)]} for i in found
        }
        labels = {i: f"{self.labels[m['a']]} vs {self.labels[m['b']]}" for i, m in members.items()}
        return data.with_factor(column, codes, labels), column, members


def distinct_pairs(data: Data, first: str, second: str) -> tuple[Data, Pairs, list[LeftOut]]:
    """Drop the rows that compare a condition with itself, and report whose they were."""
    data = data.complete([first, second])
    pairs = Pairs.of(data, first, second)
    same = pairs.first == pairs.second
    left_out = [
        LeftOut(keys[data.subject], "a condition compared with itself", len(rows))
        for keys, rows in data.take(same).split([data.subject])
    ]
    return data.take(~same), Pairs(pairs.labels, pairs.first[~same], pairs.second[~same]), left_out
