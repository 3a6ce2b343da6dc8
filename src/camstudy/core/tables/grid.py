"""The raw cells of a table file, and the limits on its size."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from camstudy.core.errors import UserError
from camstudy.core.tables.cells import Cell

LIMIT_MB = 200
"""The largest size of a text file, or of a workbook once it is unpacked."""
LIMIT_CELLS = 20_000_000
HEADER_WITHIN = 50
"""How many rows at the top are searched for the header."""

Line = tuple[int, list[Cell]]
"""The number of the line or sheet row on which a row starts, and its cells."""


@dataclass
class Grid:
    """A file's non-empty rows, with the format that was detected and any warnings."""

    place: str
    lines: list[Line]
    form: dict[str, Any]
    notes: list[str] = field(default_factory=list)
    summaries: list[str] = field(default_factory=list)
    """The labels of the summary rows that were left out, such as ``Mean``."""
    doubts: list[UserError] = field(default_factory=list)
    """The warnings whose other reading would change a result, so that an analysis must stop."""
    other_sheets: dict[str, set[str]] = field(default_factory=dict)
    """Unless a sheet was asked for: the ``loose`` words at the top of each other visible one."""

    def doubt(self, error: UserError) -> None:
        """Warn of a guess that no analysis may rest on."""
        if (text := f"{error.place}: {error.message}. {error.remedy}") not in self.notes:
            self.notes.append(text)
            self.doubts.append(error)


def check_size(path: Path, cells: int) -> None:
    """Refuse a table that would fill the memory."""
    if cells > LIMIT_CELLS:
        raise UserError(
            f"the table is larger than the limit of {LIMIT_CELLS:,} cells",
            place=str(path),
            remedy="Remove the columns that you do not need, or split it.",
        )
