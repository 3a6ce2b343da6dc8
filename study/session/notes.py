"""Telling the experimenter what the protocol and the recorder have noted."""

from collections.abc import Iterator
from contextlib import contextmanager

from camstudy.core.progress import Warn
from camstudy.participants.recording.recorder import Recorder
from camstudy.study.study import Study


@contextmanager
def reporting_notes(study: Study, recorder: Recorder, warn: Warn) -> Iterator[None]:
    """Warn of the notes so far, and of any new ones when the ``with`` block ends in any way."""
    for text in (told := [*study.protocol.notes, *recorder.notes]):
        warn(text)
    try:
        yield
    finally:
        for text in recorder.notes:
            if text not in told:
                warn(text)
