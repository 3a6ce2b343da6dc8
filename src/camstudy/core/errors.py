"""Errors in the user's input, each with its place and remedy."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher, get_close_matches
from typing import Literal

Code = Literal["", "unknown_key", "missing_key", "unknown_kind", "missing_column", "cut_short"]
"""The sorts of mistake that code needs to tell apart, without reading their messages."""
_UNIT = re.compile(r"(?<=[a-z0-9])(?:_(?:[ckm]?m|m?s|s[23]|min|deg|rad|hz|px|kg|per))+$")


class UserError(Exception):
    """A mistake in the user's input. The command line prints it without a traceback.

    Parameters
    ----------
    message
        What is wrong.
    place
        Where it is, such as a file and line.
    remedy
        A sentence that says how to put it right.
    code
        The sort of mistake, for programs: ``unknown_key``, ``missing_key``, ``unknown_kind`` or
        ``missing_column``. It is empty for any other mistake.
    meant
        For a misspelt key, the known key that is most like it.

    Examples
    --------
    >>> print(UserError("the speed is negative", place="walk.csv:3", remedy="Give 0 or more."))
    walk.csv:3: the speed is negative
      Give 0 or more.
    """

    def __init__(
        self, message: str, *, place: str = "", remedy: str = "", code: Code = "", meant: str = ""
    ) -> None:
        super().__init__(message)
        self.message, self.place, self.remedy = message, place, remedy
        self.code, self.meant = code, meant

    def __str__(self) -> str:
        text = f"{self.place}: {self.message}" if self.place else self.message
        return f"{text}\n  {self.remedy}" if self.remedy else text


class UserErrors(UserError):
    """Several mistakes, reported together."""

    def __init__(self, errors: Iterable[UserError]) -> None:
        self.errors = list({str(one): one for error in errors for one in each(error)}.values())
        super().__init__("\n".join(map(str, self.errors)))

    def __reduce__(self) -> tuple[type["UserErrors"], tuple[list[UserError]]]:
        return UserErrors, (self.errors,)


def each(error: UserError) -> list[UserError]:
    """List the individual mistakes in an error, which may hold several."""
    return error.errors if isinstance(error, UserErrors) else [error]


def raise_all(errors: Iterable[UserError]) -> None:
    """Raise the mistakes together, if there are any."""
    if found := list(errors):
        raise UserErrors(found)


def closest(word: object, known: Iterable[object]) -> str:
    """Return the known name that is most like a word, or "" if none is close."""
    names = {str(name).casefold(): str(name) for name in known}
    written = str(word).casefold()
    near = get_close_matches(written, names, n=10)
    near += [name for name in names if _UNIT.sub("", name) == _UNIT.sub("", written)]
    return next((names[name] for name in near if _could_be(written, name)), "")


def _could_be(written: str, name: str) -> bool:
    """Whether one name could be a slip for another. Sharing a unit or a word is not enough."""
    if _UNIT.sub("", written) == _UNIT.sub("", name):
        return True
    ours, theirs = re.findall(r"[^\W_]+", written), re.findall(r"[^\W_]+", name)
    a = "".join(word for word in ours if word not in theirs)
    b = "".join(word for word in theirs if word not in ours)
    return (
        a.startswith(b)
        or b.startswith(a)
        or sorted(a) == sorted(b)
        or (len(a) == len(b) and sum(map(str.__ne__, a, b)) == 1)
        or SequenceMatcher(None, a, b).ratio() >= 0.7
    )


def suggest(word: object, known: Iterable[object]) -> str:
    """Write a remedy for an unknown name: the closest known name, or else a list of them."""
    names = {str(name).casefold(): str(name) for name in known}
    if meant := closest(word, names.values()):
        return f"Did you mean `{meant}`?"
    if not names:
        return "There are none to choose from here."
    shown = ", ".join(f"`{name}`" for name in list(names.values())[:30])
    return f"Choose from {shown}{', …' if len(names) > 30 else '.'}"
