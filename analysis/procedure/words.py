"""The tense of a description, and the phrases that its paragraphs share."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from camstudy.analysis.display import joined, term
from camstudy.protocols.factors import text_of

_LEVELS_LISTED = 12
_TWO_FORMS = re.compile(r"\[([^\[\]|]*)\|([^\[\]|]*)\]")
_UNITS = {"m_s": "m/s", "deg_s": "°/s", "s": "s", "ms": "ms", "m": "m", "mm": "mm", "deg": "°"}
ORDERS = {
    "williams": "in an order counterbalanced by a Williams square (Williams, 1949)",
    "permutations": "in an order counterbalanced over all permutations",
    "shuffled": "in random order",
    "mixed": "in random order across repeats",
    "fixed": "in a fixed order",
}


@dataclass(frozen=True)
class Tense:
    """Writes sentences in the present tense, for a preregistration, or the past, for a paper.

    >>> PAST("There [are|were] {} trials.", 4)
    'There were 4 trials.'
    """

    past: bool

    def __call__(self, template: str, *values: object) -> str:
        """Choose each ``[present|past]``, and then fill in the values, which stay as they are."""
        return _TWO_FORMS.sub(r"\2" if self.past else r"\1", template).format(*values)


PRESENT, PAST = Tense(past=False), Tense(past=True)


def levels_text(levels: Sequence[Any]) -> str:
    """List levels with commas. A long list is cut short, and says how many there are."""
    more = f", … {len(levels)} in all" if len(levels) > _LEVELS_LISTED else ""
    return ", ".join(map(text_of, levels[:_LEVELS_LISTED])) + more


def quoted(text: object) -> str:
    """A prompt in quotation marks, on one line."""
    return f"“{' '.join(str(text).split())}”"


def amount(name: str, value: object) -> str:
    """A value with the unit that ends its parameter's name, as in ``1.2 m/s``.

    A ``$factor`` is named in place of its value.
    """
    if variable := re.search(r"\$\{?(\w+)", str(value)):
        return f"set by {term(variable[1])}"
    unit = next((unit for end, unit in _UNITS.items() if name.endswith(f"_{end}")), "")
    return f"{text_of(value)}{' ' * (unit[:1] not in ('', '°'))}{unit}"


def settings_text(settings: Mapping[str, Any]) -> str:
    """List parameters with their values, as in ``speed 1.2 m/s, mode set by mode``."""
    found = []
    for name, value in settings.items():
        stem = next((name[: -len(end) - 1] for end in _UNITS if name.endswith(f"_{end}")), name)
        label = stem.replace("_", " ")
        if isinstance(value, dict):
            inner = kind_text(value) if "kind" in value else f"({settings_text(value)})"
            found.append(f"{label} {inner}")
        elif isinstance(value, list):
            listed = f"[{levels_text(value)}]"
            found.append(f"{label} {listed if '$' in listed else amount(name, listed)}")
        elif isinstance(value, bool):
            found.append(f"{label} {'on' if value else 'off'}")
        elif (text := amount(name, value)) == f"set by {term(name)}":
            found.append(f"{label} by condition")
        else:
            found.append(f"{label} {text}")
    return ", ".join(found)


def kind_text(written: Any) -> str:
    """A scene or camera: its kind, and the parameters that the protocol sets."""
    if isinstance(written, dict):
        settings = settings_text({name: x for name, x in written.items() if name != "kind"})
        return kind_text(written.get("kind")) + (f" ({settings})" if settings else "")
    return "given by the condition" if str(written).startswith("$") else quoted(written)


def whole(words: Sequence[str]) -> str:
    """Join all the words as ``a, b and c``, however many there are."""
    return joined(words, len(words))
