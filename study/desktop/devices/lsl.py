"""The two Lab Streaming Layer outlets of `markers: lsl`."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from camstudy.core.errors import UserError
from camstudy.core.progress import Warn
from camstudy.study.desktop.devices.pacing import now
from camstudy.study.desktop.devices.quiet import quiet
from camstudy.study.session.markers import POSE_CHANNELS, Markers
from camstudy.study.study import Study

MARKER_STREAM, POSE_STREAM = "camstudy markers", "camstudy poses"
INSTALL = "Install camstudy with its extra `lsl`, or run `pip install pylsl`."
_POLL_S = 0.1
"""Ctrl-C is seen only between waits."""
_OTHER_STREAM_S = 2.0
"""How long a recorder that has taken the markers gets to take the poses too."""
_DRAIN_S = 0.5
"""An outlet that is closed drops what it has not yet sent."""
_UNITS = {"s": "seconds", "m": "meters", "deg": "degrees"}


class Outlets:
    """Offers a marker stream and a pose stream to every recorder on the network."""

    def __init__(self, study_name: str, participant: str, warn: Warn) -> None:
        try:
            with quiet():
                import pylsl

                infos = _described(pylsl, study_name, participant)
                self._markers, self._poses = map(pylsl.StreamOutlet, infos)
        except (ImportError, RuntimeError) as error:
            message = f"`markers: lsl` needs pylsl, which did not start: {error}"
            raise UserError(message, remedy=INSTALL) from None
        # The quickest of a few readings brackets LSL's clock most closely.
        readings = [(now(), pylsl.local_clock(), now()) for _ in range(20)]
        before_s, theirs_s, after_s = min(readings, key=lambda one: one[2] - one[0])
        self._offset_s: float = theirs_s - (before_s + after_s) / 2
        self._warn, self._listened_to = warn, False

    @property
    def taken(self) -> bool:
        """Whether a recorder is taking the markers."""
        return bool(self._markers.have_consumers())

    def wait_for_recorder(self) -> None:
        """Wait until the markers are being recorded, since any that are sent before are lost."""
        if not self.taken:
            self._warn(
                f"waiting for a recorder to take the stream `{MARKER_STREAM}`.\n"
                "  Start the recording, or press Ctrl-C and run again with --no-recorder."
            )
        while not self._markers.wait_for_consumers(_POLL_S):
            pass
        if not self._poses.wait_for_consumers(_OTHER_STREAM_S):
            self._warn(f"the stream `{POSE_STREAM}` is not being recorded.")

    def send_marker(self, text: str, t_s: float) -> None:
        """Send a marker, and warn if the recorder has gone."""
        before, self._listened_to = self._listened_to, self.taken
        if before and not self._listened_to:
            self._warn("the recorder has gone. Markers are lost until it is back.")
        self._markers.push_sample([text], t_s + self._offset_s)

    def send_pose(self, values: Sequence[float], t_s: float) -> None:
        """Send one value for each of ``POSE_CHANNELS``."""
        self._poses.push_sample(values, t_s + self._offset_s)

    def close(self) -> None:
        """Let the last markers out, and withdraw the streams."""
        if self._listened_to:
            time.sleep(_DRAIN_S)
        with quiet():
            del self._markers, self._poses


def _described(pylsl: Any, study_name: str, participant: str) -> list[Any]:
    # A recorder knows a resumed session's streams again by their source.
    source, irregular = f"camstudy {study_name} {participant}", pylsl.IRREGULAR_RATE
    markers = pylsl.StreamInfo(
        MARKER_STREAM, "Markers", 1, irregular, "string", f"{source} markers"
    )
    poses = pylsl.StreamInfo(
        POSE_STREAM, "MoCap", len(POSE_CHANNELS), irregular, "double64", f"{source} poses"
    )
    channels = poses.desc().append_child("channels")
    for name in POSE_CHANNELS:
        channel = channels.append_child("channel").append_child_value("label", name)
        channel.append_child_value("unit", _UNITS.get(name.rpartition("_")[2], "count"))
    for info in (markers, poses):
        info.desc().append_child_value("study", study_name)
        info.desc().append_child_value("participant", participant)
    return [markers, poses]


@contextmanager
def open_markers(
    study: Study, participant: str, wait: bool, warn: Warn
) -> Iterator[Markers | None]:
    """Open the streams if the protocol asks for them, and with ``wait``, wait for a recorder."""
    definition = study.protocol.definition
    if not definition.markers:
        yield None
        return
    with closing(Outlets(definition.name, participant, warn)) as outlets:
        if wait:
            outlets.wait_for_recorder()
        yield Markers(outlets.send_marker, outlets.send_pose, now, outlets.taken)
