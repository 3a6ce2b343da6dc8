"""Dialogs, which turn input events into a question's page and its answer.

`tests/study/key-sequences.yaml` holds them to the same answers as the browser's widgets.
"""

from camstudy.protocols.items import AnyItem, ChoiceOrTie, Number, Rank, Slider, Text, ticks_several
from camstudy.protocols.strings import Strings
from camstudy.study.desktop.dialogs.base import Dialog, confirms
from camstudy.study.desktop.dialogs.entries import NumberDialog, TextDialog
from camstudy.study.desktop.dialogs.lists import RankDialog, SeveralDialog
from camstudy.study.desktop.dialogs.selections import OptionDialog, SliderDialog, TieDialog

__all__ = ["Dialog", "confirms", "dialog_for"]


def dialog_for(item: AnyItem, strings: Strings, title: str = "", joystick: bool = False) -> Dialog:
    """Make the dialog that suits an item's type."""
    if isinstance(item, Text):
        return TextDialog(item, strings, title)
    if isinstance(item, Number):
        return NumberDialog(item, strings, title, joystick)
    if isinstance(item, Slider):
        return SliderDialog(item, strings, title, joystick)
    if isinstance(item, Rank):
        return RankDialog(item, strings, title, joystick)
    if ticks_several(item):
        return SeveralDialog(item, strings, title, joystick)
    if isinstance(item, ChoiceOrTie):
        return TieDialog(item, strings, title, joystick)
    return OptionDialog(item, strings, title, joystick)
