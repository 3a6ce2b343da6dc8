"""The content of pages and overlays, independent of their layout."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class Track(NamedTuple):
    """A slider's line. The page's ``selected`` is the place of its handle."""

    numbers: tuple[str, ...]
    """The number at each place."""
    labels: tuple[str, ...] = ()
    """Texts at even distances, from one end to the other."""


@dataclass(frozen=True)
class Page:
    """A still screen. A page with nothing on it is blank."""

    title: str = ""
    text: str = ""
    """Separate paragraphs with a blank line. A line that starts with ``- `` is a bullet."""
    options: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    """The key or number shown with each option."""
    layout: Literal["row", "column", "scale"] = "row"
    """On a scale the options are evenly spaced points, and some may have no label."""
    selected: int | None = None
    ranked: tuple[int, ...] | None = None
    """In a ranking: the options that have a place, best first. ``selected`` is then a cursor."""
    ticked: frozenset[int] | None = None
    """Where several options may be ticked: those that are. ``selected`` is then a cursor."""
    track: Track | None = None
    entry: str | None = None
    """What has been typed, on a page with a text box."""
    problem: str = ""
    """Why the entry was not accepted."""
    button: str = ""
    """The label of the button that confirms, for the mouse."""
    on_button: bool = False
    """Whether Tab has led from the text box to the button."""
    footer: str = ""
    """Which keys to press."""
    progress: float | None = None
    """The share of the session that is done."""
    fixation: bool = False
    """A cross in the middle of the screen."""
    banner: str = ""
    """A small label in a corner, such as that this is a pilot run."""
    under_pictures: bool = False
    """Whether it is a question in a strip under pictures that keep playing."""

    @property
    def asks(self) -> bool:
        """Whether it takes an answer."""
        return bool(self.options or self.track) or self.entry is not None


@dataclass(frozen=True)
class Overlay:
    """What is drawn over moving pictures, besides the scenes' own captions."""

    labels: tuple[str, ...] = ()
    """One for each picture, shown at its top."""
    footer: str = ""
    banner: str = ""
    patch: bool = False
    """Whether the photodiode patch, if the station draws one, is white in this frame."""
    vectors: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """Arrows to draw, as ``Camera.vectors`` gives them."""
    question: Page | None = None
    """What is asked under the pictures. With any page, even a blank one, they leave room for it."""
