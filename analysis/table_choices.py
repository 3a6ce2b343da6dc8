"""Recognises how another program's table records which of a pair was chosen."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from camstudy.analysis.scores import Floats
from camstudy.analysis.table_columns import Naming
from camstudy.core.errors import UserError
from camstudy.core.tables import FileTable
from camstudy.core.tables.cells import GAPS, TRUTHS, folded, number

BY_NAME = "names"
"""The value of ``choices`` for a column that holds the chosen condition's name."""
TIE = "tie"
FLAG = "chose_first"
FLAG_VALUES = frozenset({"0", "0.5", "1", *TRUTHS})
"""What a column may hold if it says whether one side was chosen."""

_FOLDED_GAPS = ["", *(gap.casefold() for gap in GAPS)]
_USUAL_CODES = (("1", "2"), ("A", "B"), ("first", "second"))
_CHOSEN = {"chose", "chosen", "picked", "preferred", "prefers", "selected", "won", "wins", "better"}


def flag_columns(value: str) -> tuple[str, ...]:
    """The columns that, where they exist, say whether the choice in ``value`` was the first."""
    return (f"{value}_{FLAG}", FLAG) if value == "response" else (f"{value}_{FLAG}",)


def chose_first(answers: ArrayLike, first: ArrayLike, second: ArrayLike) -> Floats:
    """1 where an answer is the first's name or code, 0 where the second's, and 0.5 for a tie.

    Any other answer gives -1. An empty one gives NaN, and so does a name that both sides have.
    """
    texts = [np.asarray(one, dtype=str) for one in (answers, first, second)]
    found = _match(*texts)
    if (found < 0).any():  # `2.0` stands for `2`, but `1.10` beside `1.1` has matched already.
        found = np.where(found < 0, _match(*map(_plain, texts)), found)
    return found


def _match(answers: np.ndarray, first: np.ndarray, second: np.ndarray) -> Floats:
    is_first, is_second = answers == first, answers == second
    cases = [(answers == "") | (is_first & is_second), is_first, is_second, answers == TIE]
    return np.select(cases, [np.nan, 1.0, 0.0, 0.5], -1.0)


def _plain(texts: np.ndarray) -> np.ndarray:
    """Spell each number in one way, with true as 1 and false as 0."""
    words, index = np.unique(texts, return_inverse=True)
    plain = [_plain_word(word) for word in words.tolist()]
    return np.array(plain, dtype=str)[index].reshape(texts.shape)


def _plain_word(word: str) -> str:
    if word in TRUTHS:
        return str(int(TRUTHS[word]))
    value = number(word.replace(",", "."), ".")
    return word if value is None else str(value)


def read_choices(
    table: FileTable, column: str, pair: Sequence[str], declared: Sequence[str], flag: Naming
) -> tuple[list[float | None], str] | None:
    """Read which of a pair was chosen: 1 for the first, 0 for the second and 0.5 for a tie.

    ``pair`` names the columns of the two conditions, if there are any. Returns the numbers and a
    sentence on how they were read, or ``None`` if they fit no coding.
    """
    answers = _answers(table, column)
    codings = _codings(table, column, pair, declared, flag)
    readings = {how: _reading(answers, *sides) for how, sides in codings.items()}
    fitting = {how: found for how, found in readings.items() if -1 not in found}
    if declared and not fitting:
        row = next(iter(readings.values())).index(-1)
        raise UserError(
            f"`{answers[row]}` is not a choice as {flag('choices')} gives them",
            place=table.place(row, column),
            remedy=f"Mend it, leave it empty, or give a third code for a tie to {flag('choices')}.",
        )
    if len(set(map(tuple, fitting.values()))) > 1:
        by_name = f", or `{BY_NAME}`" if pair else ""
        raise UserError(
            f"`{column}` could hold {', or '.join(fitting)}",
            place=str(table.path),
            remedy=f"Say which with {flag('choices')}: the code for the first, then that for the "
            f"second{by_name}. "
            f"jsPsych numbers its buttons from the left, which is `{flag('choices')} 0,1`.",
        )
    return next(((x, f"`{column}` was read as {how}.") for how, x in fitting.items()), None)


def _codings(
    table: FileTable, column: str, pair: Sequence[str], declared: Sequence[str], flag: Naming
) -> dict[str, Sequence[ArrayLike]]:
    """The ways in which a column may be meant, each with its first's and second's answers."""
    by_name = {"the name of the chosen condition": [_answers(table, name) for name in pair]}
    if pair and (list(declared) == [BY_NAME] or (not declared and _is_among(table, column, pair))):
        return {**by_name}
    if declared:
        if len(declared) not in (2, 3) or len(set(map(folded, declared))) < len(declared):
            raise UserError(
                "these are not two codes",
                place=flag("choices"),
                remedy="Give the first's and the second's code, such as left,right, and then any "
                f"for a tie. With the columns of the pair, `{BY_NAME}` reads the winner's name.",
            )
        return _described([declared])
    given = {_plain_word(word) for word in set(_answers(table, column)) - {*_FOLDED_GAPS, TIE}}
    if given <= FLAG_VALUES and (settled := _codes_in_name(column, pair)):
        return _described([settled])
    codes = [("1", "0"), ("0", "1"), *_USUAL_CODES, *([pair] if pair else [])]
    return _described(codes) | (by_name if pair else {})


def _described(codings: Sequence[Sequence[str]]) -> dict[str, Sequence[ArrayLike]]:
    found: dict[str, Sequence[ArrayLike]] = {}
    for first, second, *tie in codings:
        how = f"`{first}` for the first of the pair and `{second}` for the second"
        codes = [folded(code) for code in (first, second, *tie)]
        if tie:
            how += f", with `{tie[0]}` for a tie"
        elif set(map(_plain_word, codes)) == {"0", "1"}:
            codes.append("0.5")
        found[how] = codes
    return found


def _is_among(table: FileTable, column: str, names: Sequence[str]) -> bool:
    return table.column(column) in map(table.column, names)


def _codes_in_name(column: str, pair: Sequence[str]) -> tuple[str, str] | None:
    """The codes of a 0/1 column whose name says which side 1 is, as ``chose_left`` does."""
    words = _words(column)
    first, second = map(_words, pair or ("left", "right"))
    sides = [(first - second, second - first), ({"first"}, {"second"})]
    for ours, theirs in sides if words & _CHOSEN else ():
        if bool(words & ours) != bool(words & theirs):
            return ("1", "0") if words & ours else ("0", "1")
    return None


def _words(name: str) -> set[str]:
    """``choseLeft`` and ``chose_left`` both give chose and left."""
    return {word.casefold() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)}


def _answers(table: FileTable, column: str) -> list[str]:
    """A column's texts without case, and with empty text for no cell."""
    return [folded(text or "") for text in table.texts(column)]


def _reading(
    answers: list[str], first: ArrayLike, second: ArrayLike, tie: ArrayLike = TIE
) -> list[float | None]:
    """As ``chose_first``, with ``None`` for a gap such as ``NA`` and for a row with no pair."""
    found = chose_first(answers, first, second)
    found[(found < 0) & (chose_first(answers, tie, "") == 1)] = 0.5
    gaps = np.isin(answers, _FOLDED_GAPS)
    gaps |= (np.asarray(first, dtype=str) == "") | (np.asarray(second, dtype=str) == "")
    blank = np.isnan(found) | (gaps & (found < 0))
    return [None if gap else value for value, gap in zip(found.tolist(), blank, strict=True)]
