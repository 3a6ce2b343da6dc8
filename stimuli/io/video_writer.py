"""Writing MP4 clips."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import numpy as np
from av.video.reformatter import (
    ColorPrimaries,
    ColorRange,
    Colorspace,
    ColorTrc,
    Interpolation,
    VideoReformatter,
)
from numpy.typing import ArrayLike
from PIL.Image import Image

from camstudy.core.errors import UserError
from camstudy.stimuli.io.audio import RATE_HZ, Samples

TICKS_PER_S = 360_000
"""A whole number of these make a frame at 24, 25, 29.97, 30, 50, 60, 120 and 144 frames/s."""
SOUND_BITS_PER_S = 192_000


class VideoWriter:
    """Writes an H.264 clip that browsers and slides can play. The file appears only when whole.

    Use it in a ``with`` statement. An odd width or height is padded by one pixel. A higher ``crf``
    gives a smaller and coarser file. Set ``uneven`` if frames will differ in duration.
    ``sound`` is asked for each next number of samples, never past the latest frame's beginning
    until the clip ends.
    """

    def __init__(
        self,
        path: Path,
        size: tuple[int, int],
        rate_hz: float,
        crf: int = 18,
        uneven: bool = False,
        sound: Callable[[int], Samples] | None = None,
    ) -> None:
        self._sound, self._samples = sound, 0
        self.path, self._size, self._rate_hz = path, size, rate_hz
        self._partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
        # Where frames are stored out of order, MP4 loses the duration of an uneven clip's last one.
        self._options = {"preset": "veryfast", "crf": str(crf)} | ({"bf": "0"} if uneven else {})
        self._reformatter = VideoReformatter()
        self.duration_s = 0.0
        """The length of the frames so far."""
        self._durations: dict[int | None, int] = {}

    def __enter__(self) -> Self:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._partial.touch()
        with self._reporting():
            address, options = f"file:{self._partial.absolute()}", {"movflags": "+faststart"}
            self._file = av.open(address, "w", "mp4", container_options=options)
            self._stream = self._file.add_stream(
                "libx264",
                Fraction(self._rate_hz).limit_denominator(1001),
                self._options,
            )
            if self._sound:
                self._audio = self._file.add_stream("aac", RATE_HZ, layout="stereo")
                self._audio.bit_rate = SOUND_BITS_PER_S
        codec = self._stream.codec_context
        codec.width, codec.height = (side + side % 2 for side in self._size)
        codec.pix_fmt, codec.thread_type = "yuv420p", "AUTO"
        codec.time_base = self._stream.time_base = Fraction(1, TICKS_PER_S)
        codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
        codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.IEC61966_2_1
        return self

    def write(self, frame: ArrayLike | Image, duration_s: float | None = None) -> None:
        """Add a frame: an RGB array or a Pillow image. By default it lasts ``1 / rate_hz``."""
        pixels, (width, height) = np.ascontiguousarray(frame, np.uint8), self._size
        if pixels.shape != (height, width, 3):
            raise ValueError(f"a frame has the shape {pixels.shape} in a clip of {self._size}")
        if width % 2 or height % 2:
            pixels = np.pad(pixels, ((0, height % 2), (0, width % 2), (0, 0)))
        converted = self._reformatter.reformat(
            av.VideoFrame.from_numpy_buffer(pixels, "rgb24"),
            format="yuv420p",
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            interpolation=Interpolation.BICUBIC,
        )
        with self._reporting():
            self._dub()
        converted.pts = begins = round(self.duration_s * TICKS_PER_S)
        converted.time_base = Fraction(1, TICKS_PER_S)
        self.duration_s += duration_s or 1 / self._rate_hz
        self._durations[begins] = round(self.duration_s * TICKS_PER_S) - begins
        with self._reporting():
            self._encode(converted)

    def __exit__(self, error_type: object, *_: object) -> None:
        try:
            if not error_type:
                with self._reporting():
                    self._encode(None)
                    if self._sound:
                        self._dub()
                        self._file.mux(self._audio.encode(None))
                    self._file.close()
                self._partial.replace(self.path)
        finally:
            with suppress(av.FFmpegError):
                self._file.close()
            self._partial.unlink(missing_ok=True)

    def _dub(self) -> None:
        """Add sound up to the end of the frames so far."""
        while self._sound and (due := round(self.duration_s * RATE_HZ) - self._samples) > 0:
            samples = self._sound(min(due, RATE_HZ))
            frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "s16", "stereo")
            frame.sample_rate, frame.time_base = RATE_HZ, Fraction(1, RATE_HZ)
            frame.pts, self._samples = self._samples, self._samples + len(samples)
            self._file.mux(self._audio.encode(frame))

    def _encode(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._durations.pop(packet.pts)
            self._file.mux(packet)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            raise UserError(
                f"cannot write the clip: {str(error.strerror).lower()}",
                place=str(self.path),
                remedy="Check the free space on the disk.",
            ) from None
