"""What `check --online` says of a study's clips, without making them all."""

import math
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import av

from camstudy.core.errors import UserError
from camstudy.core.files import MEGABYTE
from camstudy.core.progress import Progress
from camstudy.protocols.media import MediaSettings
from camstudy.protocols.schedule import trials
from camstudy.study.study import Study
from camstudy.study.web.media.library import MediaLibrary, is_footage
from camstudy.study.web.media.needs import (
    open_staircase,
    shown_in,
    staircase_levels,
)
from camstudy.study.web.media.preparing import ClipPlanner, needed, renderer_on_demand
from camstudy.study.web.media.rendering import ClipOrder, render_clips
from camstudy.study.web.media.tiles import fitted_size

FOOTAGE_SAMPLES, DRAWN_SAMPLES = (3, 2.0), (1, 0.5)
"""Sizes are estimated from so many clips of each part, for so many seconds. Drawing is slow."""
KEY_FRAME_EVERY = 250
"""The encoder's default."""
SLOTS_TRIED = 24
SLOW_BITS_PER_S = 10e6
LARGE_MB = 500


class _Rate(NamedTuple):
    """A key frame is far larger than the rest, so a short sample counts it apart."""

    key_frame_bytes: float
    frame_bytes: float
    rate_hz: float

    def bytes_in(self, duration_s: float) -> float:
        frames = duration_s * self.rate_hz
        keys = math.ceil(frames / KEY_FRAME_EVERY)
        return keys * self.key_frame_bytes + (frames - keys) * self.frame_bytes


def review_media(
    study: Study, settings: MediaSettings, progress: Progress
) -> tuple[list[str], list[str]]:
    """Return findings about the clips of a study that a browser can show, and warnings."""
    with tempfile.TemporaryDirectory() as scratch:
        library = MediaLibrary(study, Path(scratch), settings)
        planner, needs, parts = ClipPlanner(library), needed(library), dict[ClipOrder, str]()
        for trial, together in progress(needs.values(), "Planning the clips", len(needs)):
            parts.setdefault(planner.order(trial, together), trial.part)
        if not parts:
            return ["Online: there are no clips to download."], []
        minutes = sum(map(_duration_s, parts)) / 60
        findings = [f"Online: {len(parts):,} clips to prepare, {minutes:,.1f} min in all."]
        if varied := [part for order, part in parts.items() if any(t.number for t in order.takes)]:
            findings.append(
                f"  In {_listed(varied)}, motion depends on the trial's seed: "
                f"each trial shows one of {settings.takes} takes."
            )
        warnings = [*_shrunk(parts), *_practised(library)]
        try:
            rates = _sampled_rates(library, parts, progress)
        except UserError as error:
            return findings, [*warnings, f"the download is not estimated: {error.message}"]
    sizes_mb = {o: rates[part].bytes_in(_duration_s(o)) / MEGABYTE for o, part in parts.items()}
    slots = range(1, min(study.protocol.slots, SLOTS_TRIED) + 1)
    most_mb = max(sum(sizes_mb.get(one, 0) for one in _clips_of(planner, slot)) for slot in slots)
    wait_s = max(sizes_mb.values()) * MEGABYTE * 8 / SLOW_BITS_PER_S
    findings.append(
        f"  Download: about {_rough(most_mb)} MB for each participant, of "
        f"{_rough(sum(sizes_mb.values()))} MB on the server. At 10 Mbit/s the largest clip takes "
        f"{_rough(wait_s)} s."
    )
    if most_mb > LARGE_MB:
        warnings.append(
            f"each participant downloads over {LARGE_MB} MB. Tell them beforehand, "
            "or raise `online.media.crf`."
        )
    return findings, warnings


def _clips_of(planner: ClipPlanner, slot: int) -> set[ClipOrder]:
    """The clips that a slot downloads, supposing that a staircase spreads over all its levels."""
    study, found = planner.study, set[ClipOrder]()
    reachable: dict[str, list[float]] = {}
    for trial in trials(study.protocol, slot):
        levels = trial.levels
        if name := open_staircase(study, trial):
            if trial.part not in reachable:
                reachable[trial.part] = staircase_levels(study, trial.part)
            levels = levels | {name: (all_ := reachable[trial.part])[trial.trial % len(all_)]}
        found |= {planner.order(trial, together) for together in shown_in(study, trial, levels)}
    return found


def _sampled_rates(
    library: MediaLibrary, parts: dict[ClipOrder, str], progress: Progress
) -> dict[str, _Rate]:
    by_part: defaultdict[str, list[ClipOrder]] = defaultdict(list)
    for order, part in parts.items():
        by_part[part].append(order)
    samples: dict[ClipOrder, float] = {}
    for orders in by_part.values():
        count, length_s = FOOTAGE_SAMPLES if orders[0].takes[0].flat_size else DRAWN_SAMPLES
        samples |= {
            orders[(2 * i + 1) * len(orders) // (2 * count)]: length_s for i in range(count)
        }
    rates: defaultdict[str, list[_Rate]] = defaultdict(list)
    with renderer_on_demand(library.study) as renderer:
        for order in progress(samples, "Trying some clips", len(samples)):
            (media,) = render_clips(library, [order], renderer, samples[order])
            with av.open(library.folder / "clips" / media.name) as file:
                rest = [packet.size for packet in file.demux() if packet.size][1:]
            rate_hz = media.n_frames / media.duration_s
            rate = _Rate(media.size_bytes - sum(rest), fmean(rest or [0]), rate_hz)
            rates[parts[order]].append(rate)
    return {part: _Rate(*map(fmean, zip(*found, strict=True))) for part, found in rates.items()}


def _shrunk(parts: dict[ClipOrder, str]) -> list[str]:
    """Warn, once for each part, of videos and images that lose resolution."""
    warnings = {}
    for order, part in parts.items():
        for take in order.takes:
            if take.flat_size and is_footage(take.recipe):
                width, height = fitted_size(take.flat_size, order.tiling.tile)
                if width < take.flat_size[0] - 2:
                    warnings[part] = (
                        f"online, `{part}` shows pictures of {take.flat_size[0]} × "
                        f"{take.flat_size[1]} pixels at {width} × {height}. For more detail, "
                        "raise `width_px` and `height_px` under `online.media`."
                    )
    return list(warnings.values())


def _practised(library: MediaLibrary) -> list[str]:
    """Warn of each part whose right answers are told, clip by clip, in the feedback of practice."""
    study, clips = library.study, defaultdict[str, set[object]](set)
    for trial in study.extremes():
        if study.task(trial).expected is not None:
            shown = shown_in(study, trial, trial.levels)
            clips[trial.part] |= {tuple(map(library.identity, together)) for together in shown}
    practice = [part for part in clips if study.protocol.parts[part].practice]
    return [
        f"online, the feedback of `{told}` gives the answers to clips that `{part}` uses too, and "
        "a script can know a clip again without watching it. Practise with other scenes or levels."
        for told in practice
        for part in clips
        if part not in practice and clips[told] & clips[part]
    ]


def _duration_s(order: ClipOrder) -> float:
    return max(take.duration_s for take in order.takes)


def _listed(parts: list[str]) -> str:
    return ", ".join(f"`{part}`" for part in dict.fromkeys(parts))


def _rough(number: float) -> str:
    return f"{float(f'{number:.2g}'):,g}"
