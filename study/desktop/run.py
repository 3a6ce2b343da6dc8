"""A session in a real window."""

import gc
import signal
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from camstudy.core.errors import UserError
from camstudy.core.optional import need
from camstudy.participants.journals.events import TrialEvent, VoidEvent
from camstudy.participants.recording.recorder import open_session
from camstudy.participants.storage.folder import DataFolder
from camstudy.study.desktop.devices.lsl import open_markers
from camstudy.study.desktop.hardware import Hardware
from camstudy.study.desktop.stage import run_on_hardware
from camstudy.study.session.notes import reporting_notes
from camstudy.study.study import Study, shown_texts

LATE_SHARE = 0.05
"""The share of late frames past which the experimenter is warned."""


class WindowOptions(NamedTuple):
    """The experimenter's choices of window and device."""

    windowed: bool = False
    screen: int = 0
    joystick: str | None = None
    quality: str | None = None

    def open(self, study: Study) -> AbstractContextManager[Hardware]:
        """Open the window and the devices, and close them when the context ends."""
        from camstudy.study.desktop.window.hardware import open_hardware

        definition = study.protocol.definition
        options: dict[str, Any] = self._asdict()
        options |= {"sound": study.has_sound, "rumble": study.has_rumble}
        return open_hardware(definition.display, definition.input, shown_texts(study), **options)


def run_in_window(
    study: Study,
    folder: Path,
    participant: str,
    options: WindowOptions,
    warn: Callable[[str], None],
    *,
    pilot: bool = False,
    resume: bool = False,
    slot: int | None = None,
    station: str | None = None,
    no_recorder: bool = False,
) -> str:
    """Run a session, and return ``finished`` or the reason that it stopped."""
    need("psychopy")  # Before the data folder gets a session that nobody sat.
    import_module("pyarrow.parquet")  # Not between the first answer and its saving.
    with open_session(
        folder,
        study.snapshot,
        participant,
        "pilot" if pilot else "real",
        station=station,
        resume=resume,
        slot=slot,
    ) as recorder:
        try:
            with (
                reporting_notes(study, recorder, warn),
                _stopping_on_terminate(),
                open_markers(study, participant, not no_recorder, warn) as markers,
                options.open(study) as window,
            ):
                gc.freeze()  # What is loaded now stays, so collections between trials are short.
                return run_on_hardware(study, recorder, window, pilot=pilot, markers=markers)
        except KeyboardInterrupt:
            return "interrupt"
        except UserError:
            if not resume and len(recorder.events) == 1:  # The header: no window ever opened.
                _retire(DataFolder.open(folder), participant)
            raise
        finally:
            gc.unfreeze()
            _warn_of_late_frames(recorder.events, warn)


def _retire(data: DataFolder, participant: str) -> None:
    with suppress(OSError, UserError), data.locked():  # Never in place of the reason for it.
        data.retire(data.session(participant))


def _warn_of_late_frames(events: Sequence[Mapping[str, Any]], warn: Callable[[str], None]) -> None:
    attempts = [*TrialEvent.among(events), *VoidEvent.among(events)]
    shown = [one for event in attempts for one in event.get("presentations", ())]
    late, frames = (sum(one[key] for one in shown) for key in ("late_frames", "n_frames"))
    if late > LATE_SHARE * frames:
        warn(
            f"{late / frames:.0%} of the frames were late, which changes a motion stimulus.\n"
            "  Run `camstudy doctor` with this protocol before the next participant."
        )
    sounded = [one["audio"] for one in shown if "audio" in one]
    late, cues = sum(a["late_cues"] for a in sounded), sum(len(a["played_s"]) for a in sounded)
    if late > LATE_SHARE * cues:
        worst_ms = max(one["latest_s"] for one in sounded) * 1e3
        warn(f"{late} of {cues} sounds started late, by up to {worst_ms:.0f} ms.")


@contextmanager
def _stopping_on_terminate() -> Iterator[None]:
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
