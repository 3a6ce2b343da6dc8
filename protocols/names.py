"""Rules for the names that a protocol gives to its parts and columns."""

import re
from typing import Annotated

from pydantic import AfterValidator

from camstudy.core.params import mistake

RESERVED = frozenset(
    {"participant", "slot", "station", "simulated", "part", "task", "block", "trial", "order"}
    | {"attempt", "exposure", "seed", "input", "response", "expected", "correct", "rt_s"}
    | {"confirm_s", "changes", "early_presses", "duration_s", "late_frames", "protocol_version"}
)
"""Columns that camstudy fills."""


def _name(name: str) -> str:
    if not re.fullmatch(r"\w[\w-]{0,59}", name):
        raise mistake(
            f"`{name[:70]}` cannot be a name", "Use up to 60 letters, digits, `-` and `_`."
        )
    return name


def _column(name: str) -> str:
    if name in RESERVED:
        raise mistake(f"camstudy has its own column `{name}`", "Choose another name.")
    return name


Name = Annotated[str, AfterValidator(_name)]
ColumnName = Annotated[Name, AfterValidator(_column)]
