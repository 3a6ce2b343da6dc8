"""Playing presentations into clips. One that several clips show is drawn once for them all."""

from __future__ import annotations

import gzip
import math
import os
from bisect import bisect_right
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from camstudy.stimuli.geometry.model import Pixels
from camstudy.stimuli.io.sheets import subtitled
from camstudy.stimuli.io.video import ROUNDING_S
from camstudy.stimuli.io.video_writer import VideoWriter
from camstudy.stimuli.player import Player
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scenes.video import Video
from camstudy.stimuli.sound.following import sound_of
from camstudy.study.web.media.library import (
    Media,
    MediaLibrary,
    as_json,
    is_footage,
    name_for,
)
from camstudy.study.web.media.tiles import Size, Tiling, fitted, fitted_size, hex_color

if TYPE_CHECKING:
    from camstudy.stimuli.renderer.offscreen_renderer import OffscreenRenderer

SCREEN_HZ = 60
"""The refresh rate of most participants' screens."""


@dataclass(frozen=True, eq=False)
class Take:
    """A recipe with the seed that it is rendered with."""

    recipe: Recipe
    number: int | None
    """Its number in the pool, from 1, or None if every seed gives the same pictures."""
    flat_size: Size | None
    duration_s: float


@dataclass(frozen=True, eq=False)
class ClipOrder:
    """A clip that is to be made."""

    takes: tuple[Take, ...]
    tiling: Tiling


def render_clips(
    library: MediaLibrary,
    orders: Sequence[ClipOrder],
    renderer: Callable[[], OffscreenRenderer],
    until_s: float = math.inf,
) -> list[Media]:
    """Make clips whose tiles have one size, in the library's folder. ``until_s`` cuts them off."""
    tile, settings = orders[0].tiling.tile, library.settings
    takes = dict.fromkeys(take for order in orders for take in order.takes)
    tiles = {take: _Tile(library, take, tile) for take in takes}
    with ExitStack() as stack:
        reels = []
        for number, order in enumerate(orders):
            path = library.folder / f"making-{os.getpid()}-{number}.mp4"
            uneven = any(is_footage(take.recipe) for take in order.takes)
            shown, size = [tiles[take] for take in order.takes], order.tiling.size
            sound = sound_of([one.shown for one in shown])
            writer = VideoWriter(path, size, settings.rate_hz, settings.crf, uneven, sound)
            grid_s = _grid_for(shown, 1 / max(settings.rate_hz, SCREEN_HZ))
            reels.append(_Reel(stack.enter_context(writer), order.tiling, shown, grid_s))
        while (t_s := min(one.next_s for one in tiles.values())) < until_s:
            due = [one for one in tiles.values() if one.next_s <= t_s + ROUNDING_S]
            changed = [one for one in due if one.advance()]
            if solid := [one for one in changed if one.needs_renderer]:
                drawn = renderer().each([one.shown for one in solid], tile)
                for one, pixels in zip(solid, drawn, strict=True):
                    one.show(pixels)
            for reel in reels:
                if any(one in changed for one in reel.tiles):
                    reel.add_frame(t_s)
        for reel in reels:
            reel.end(min(max(one.end_s for one in reel.tiles), until_s))
    records = {one: one.record() for one in tiles.values()}
    return [reel.keep(library, [records[one] for one in reel.tiles]) for reel in reels]


class _Tile:
    """Drives one presentation's player from frame to frame, and holds its picture."""

    def __init__(self, library: MediaLibrary, take: Take, tile: Size) -> None:
        self.library, self.take, self.tile = library, take, tile
        lens = library.study.lens._replace(aspect=tile[0] / tile[1])
        self.player = Player(take.recipe, lens)
        self.shown = self.player.presentation
        view = take.recipe.view
        self.needs_renderer = not take.flat_size or bool(view.vignette or view.crosshair)
        self.pixels: Pixels = np.zeros((tile[1], tile[0], 3), np.uint8)
        self.background = "#000000"
        self.next_s = self.end_s = 0.0
        self._source: Pixels | None = None
        self._caption = ""
        self._period_s = 1 / library.settings.rate_hz
        if isinstance(scene := self.shown.scene, Video):
            width, height = scene.clip.size()
            lowered = min(fitted_size((width, height), tile)[1], height)
            scene.clip = replace(scene.clip, max_height_px=lowered)

    def advance(self) -> bool:
        """Step to ``next_s``. Return whether that gives the clip a frame."""
        shown = self.shown
        if dt_s := self.next_s - shown.t_s:
            self.player.step(dt_s)
        self.player.log(round(shown.t_s, 6))
        self.next_s = math.inf if shown.finished else self._next_frame_s()
        if shown.finished and dt_s and is_footage(self.take.recipe):
            return False
        self.end_s = shown.t_s + self._period_s if shown.finished else self.next_s
        if not self.needs_renderer and (picture := shown.scene.picture()):
            same = picture.pixels is self._source and shown.scene.caption() == self._caption
            self._source, self.background = picture.pixels, hex_color(picture)
            if not same:
                self.show(fitted(picture, self.tile))
        return True

    def show(self, pixels: Pixels) -> None:
        """Take these pixels as the current picture, with the scene's caption."""
        self._caption = self.shown.scene.caption()
        if self._caption:
            font = self.library.study.protocol.definition.display.font
            pixels = np.asarray(subtitled(Image.fromarray(pixels), self._caption, font))
        self.pixels = pixels

    def record(self) -> dict[str, Any]:
        """Store the frame log, and return what the journal will say of the presentation."""
        path = self.library.folder / f"making-{os.getpid()}.gz"
        # Only the browser knows when it showed a frame, so `flip_s` stays empty.
        columns = self.player.table() | {"flip_s": [math.nan] * len(self.player.rows)}
        path.write_bytes(gzip.compress(as_json(columns).encode(), mtime=0))
        return {
            "frames": _moved_in(path, "frames"),
            "take": self.take.number,
        } | self.player.record()

    def frame_times_s(self) -> NDArray[np.float64]:
        """When its frames begin: a video's own times, and otherwise the settings' rate."""
        if isinstance(scene := self.shown.scene, Video):
            return np.array(scene.clip.times_s()[:-1])
        return np.arange(0, self.take.duration_s, self._period_s)

    def _next_frame_s(self) -> float:
        """A video's own next frame; otherwise the next at the settings' rate."""
        shown, scene, after_s = self.shown, self.shown.scene, self.shown.t_s + ROUNDING_S
        next_s = (math.floor(after_s / self._period_s) + 1) * self._period_s
        if not is_footage(self.take.recipe):
            return next_s
        if isinstance(scene, Video) and after_s < (scene.duration_s or 0):
            times_s = scene.clip.times_s()
            next_s = times_s[bisect_right(times_s, after_s)]
        elif not isinstance(scene, Video) and (scene.params.event_s or 0) > after_s:
            next_s = min(next_s, scene.params.event_s)
        return shown.end_s if shown.end_s and shown.end_s < next_s + ROUNDING_S else next_s


def _grid_for(tiles: list[_Tile], period_s: float) -> float | None:
    """``period_s`` if joining the tiles puts frames closer than that, and than their own are.

    That happens between videos of different rates. A screen would drop such frames, and they
    would count against the participant as late.
    """
    times_s = [one.frame_times_s() for one in tiles]
    closest_s = min(np.diff(own).min(initial=period_s) for own in times_s)
    gaps_s = np.diff(np.sort(np.concatenate(times_s)))
    crowded = (gaps_s > ROUNDING_S) & (gaps_s < closest_s - ROUNDING_S)
    return period_s if crowded.any() else None


class _Reel:
    """A clip being written. A frame is held back until the next one says how long it lasts.

    With ``grid_s``, each frame goes to the nearest multiple of it.
    """

    def __init__(
        self, writer: VideoWriter, tiling: Tiling, tiles: list[_Tile], grid_s: float | None
    ) -> None:
        self.writer, self.tiling, self.tiles, self._grid_s = writer, tiling, tiles, grid_s
        self._held: Pixels | None = None
        self._t_s = 0.0
        self._count = 0

    def add_frame(self, t_s: float) -> None:
        """Add the tiles' current pictures, to be shown from ``t_s``."""
        if self._grid_s:
            # A time that lies halfway must go the same way whatever its rounding error.
            t_s = math.floor(t_s / self._grid_s + 0.501) * self._grid_s
        if t_s > self._t_s:
            self.end(t_s)
        self._held = self.tiling.joined([one.pixels for one in self.tiles])

    def end(self, t_s: float) -> None:
        """Write the frame that is held, so that it lasts until ``t_s``."""
        if self._held is not None:
            t_s = max(t_s, self._t_s + (self._grid_s or 0))
            self.writer.write(self._held, t_s - self._t_s)
            self._held, self._t_s, self._count = None, t_s, self._count + 1

    def keep(self, library: MediaLibrary, records: list[dict[str, Any]]) -> Media:
        """Give the finished file its lasting name, and describe it."""
        size_bytes = self.writer.path.stat().st_size
        events_s = sorted({t_s for one in self.tiles for t_s in one.player.events_s})
        return Media(
            library.folder,
            _moved_in(self.writer.path, "clips"),
            size_bytes,
            *self.tiling.size,
            duration_s=round(self._t_s, 6),
            n_frames=self._count,
            tiles=self.tiling.shares(),
            background=self.tiles[0].background,
            event_s=min(events_s, default=None),
            later_s=events_s[1:],
            presentations=records,
            sound=any(one.take.recipe.audible for one in self.tiles),
        )


def _moved_in(path: Path, subfolder: str) -> str:
    """Move a new file into a folder beside it, under the hash of its bytes. Return that name."""
    (folder := path.parent / subfolder).mkdir(exist_ok=True)
    return path.replace(folder / name_for(path)).name
