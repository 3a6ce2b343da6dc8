"""Making whichever of a study's clips are missing."""

from __future__ import annotations

import hashlib
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from camstudy.core.errors import UserError
from camstudy.core.progress import Progress, quietly
from camstudy.protocols.media import MediaSettings
from camstudy.protocols.schedule import Trial
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scenes.video import Video
from camstudy.study.abilities import CLIPS
from camstudy.study.needs import check_stage
from camstudy.study.study import Study
from camstudy.study.web.media.library import Media, MediaLibrary, is_footage
from camstudy.study.web.media.needs import Together, possible_trials, shown_in
from camstudy.study.web.media.rendering import ClipOrder, Take, render_clips
from camstudy.study.web.media.tiles import Size, tiling

if TYPE_CHECKING:
    from camstudy.stimuli.renderer.offscreen_renderer import OffscreenRenderer

LIMIT_CLIPS = 20_000
LIMIT_CLIP_S = 900
"""A browser downloads a whole clip before it plays it."""
AT_ONCE = 6
"""How many clips that share presentations are written in one pass."""


def prepare_media(
    study: Study, folder: Path, settings: MediaSettings, progress: Progress = quietly
) -> MediaLibrary:
    """Make the clips that ``folder`` lacks, and return them all. Call it on the main thread."""
    library = MediaLibrary(study, folder.absolute(), settings)
    with study:
        check_stage(study, CLIPS, folder.parent, build=False)
        missing = {key: need for key, need in needed(library).items() if not library.load(key)}
        if not missing and library.load_columns():
            return library
        check_stage(study, CLIPS, folder.parent)
        planner, keys = ClipPlanner(library), dict[ClipOrder, list[str]]()
        for key in progress(missing, "Planning the clips", len(missing)):
            keys.setdefault(planner.order(*missing[key]), []).append(key)
        library.add_columns()
        with renderer_on_demand(study) as renderer:
            made = _render_all(library, keys, renderer)
            for order, media in progress(made, "Making the clips", len(keys)):
                for key in keys[order]:
                    library.add(key, media)
    return library


def needed(library: MediaLibrary) -> dict[str, tuple[Trial, Together]]:
    """Everything that any slot can be shown, by its key, with a trial that shows it."""
    study, found = library.study, dict[str, tuple[Trial, Together]]()
    for trial, levels in possible_trials(study, library.settings.takes):
        for together in shown_in(study, trial, levels):
            found.setdefault(library.key(together), (trial, together))
        if len(found) > LIMIT_CLIPS * library.settings.takes:
            raise _too_many(study)
    return found


class ClipPlanner:
    """Works out the takes, sizes and lengths of clips, without drawing them."""

    def __init__(self, library: MediaLibrary) -> None:
        self.library, self.study = library, library.study
        self._takes: dict[tuple[str, int], Take] = {}
        self._varies: dict[str, bool] = {}
        self._orders: dict[tuple[Take, ...], ClipOrder] = {}

    def order(self, trial: Trial, together: Together) -> ClipOrder:
        """Return the clip that shows these recipes. Takes that look alike give the same one."""
        takes = tuple(self._take(trial, recipe) for recipe in together)
        if takes not in self._orders:
            sizes = [take.flat_size for take in takes]
            self._orders[takes] = ClipOrder(takes, tiling(sizes, self.library.settings))
            if len(self._orders) > LIMIT_CLIPS:
                raise _too_many(self.study)
        return self._orders[takes]

    def _take(self, trial: Trial, recipe: Recipe) -> Take:
        library, identity = self.library, self.library.identity(recipe)
        if identity not in self._varies:
            pool = range(1, 1 if is_footage(recipe) else library.settings.takes + 1)
            prints = (self._fingerprint(self._start(trial, recipe, number)) for number in pool)
            first = next(prints, None)
            self._varies[identity] = any(other != first for other in prints)
        number = library.take_of(recipe) if self._varies[identity] else 1
        if (identity, number) not in self._takes:
            shown = self._start(trial, recipe, number)
            size, duration_s = _flat_size(shown), self._duration_s(shown)
            if duration_s > LIMIT_CLIP_S:
                raise self.study.protocol.document.error(
                    self.study.protocol.crossings[trial.part].where,
                    f"a presentation lasts over {LIMIT_CLIP_S // 60} minutes, the limit online",
                    "End it sooner with `until`, or split it into several trials.",
                )
            counted = number if self._varies[identity] else None
            self._takes[identity, number] = Take(shown.recipe, counted, size, duration_s)
        return self._takes[identity, number]

    def _start(self, trial: Trial, recipe: Recipe, take: int) -> Presentation:
        return self.study.presentation(trial, replace(recipe, seed=self.library.seed_of(take)))

    def _play(self, shown: Presentation) -> Iterator[Presentation]:
        for frame in shown.play(min(self.library.settings.rate_hz, 20)):
            yield frame
            if frame.t_s > LIMIT_CLIP_S:
                return

    def _duration_s(self, shown: Presentation) -> float:
        if shown.end_s and shown.recipe.until_distance_m is None:
            return shown.end_s
        return max(frame.t_s for frame in self._play(shown))

    def _fingerprint(self, shown: Presentation) -> tuple[object, str]:
        """All that is seen, heard or logged of a presentation, to compare it between seeds."""
        found = hashlib.sha256()
        for _ in self._play(shown):
            seen = shown.frame()._replace(cues=())
            found.update(pickle.dumps((shown.row(), shown.marks, seen)))
        if shown.recipe.audible:
            found.update(pickle.dumps([cue[:3] for cue in shown.cues]))
        return shown.scene.look(), found.hexdigest()


@contextmanager
def renderer_on_demand(study: Study) -> Iterator[Callable[[], OffscreenRenderer]]:
    """Give a function that opens the renderer on first use, since videos and images need none."""
    with ExitStack() as stack:

        @cache
        def renderer() -> OffscreenRenderer:
            try:
                from camstudy.stimuli.renderer.offscreen import offscreen

                return stack.enter_context(offscreen(study.protocol.definition.display.quality))
            except (UserError, ImportError) as error:
                raise UserError(
                    "this study's clips have to be rendered, and this computer cannot draw: "
                    f"{getattr(error, 'message', error)}",
                    remedy="Run `camstudy prepare PROTOCOL --data DIR` on one that can, with the "
                    "same files and version of camstudy. Then copy DIR/media here.",
                ) from None

        yield renderer


def _render_all(
    library: MediaLibrary, orders: Iterable[ClipOrder], renderer: Callable[[], OffscreenRenderer]
) -> Iterator[tuple[ClipOrder, Media]]:
    """Render the clips, in batches that share presentations."""
    waiting = dict.fromkeys(orders)
    showing: dict[Take, list[ClipOrder]] = {}
    for order in waiting:
        for take in order.takes:
            showing.setdefault(take, []).append(order)
    while waiting:
        first = next(iter(waiting))
        related = dict.fromkeys(
            other
            for take in first.takes
            for other in showing[take]
            if other in waiting and other.tiling.tile == first.tiling.tile
        )
        batch = sorted(related, key=lambda other: len({*other.takes} - {*first.takes}))[:AT_ONCE]
        # Each open video holds decoded frames, so a batch keeps to a few presentations.
        while len({take for order in batch for take in order.takes}) > max(4, len(first.takes)):
            batch.pop()
        yield from zip(batch, render_clips(library, batch, renderer), strict=True)
        for order in batch:
            del waiting[order]


def _flat_size(shown: Presentation) -> Size | None:
    if isinstance(shown.scene, Video):
        return shown.scene.clip.size()
    picture = shown.scene.picture()
    return (picture.pixels.shape[1], picture.pixels.shape[0]) if picture else None


def _too_many(study: Study) -> UserError:
    return UserError(
        f"online, this study needs more than the limit of {LIMIT_CLIPS:,} clips",
        place=str(study.protocol.path),
        remedy="Lower `slots` or `online.media.takes`, or give the part a `sample`.",
    )
