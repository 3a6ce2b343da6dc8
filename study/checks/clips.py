"""Warnings about video files that are compared in one trial: unequal lengths, and copies."""

import filecmp
import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

from camstudy.analysis.display import counted
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scenes.video import VideoParams
from camstudy.study.study import Study

NOTICEABLE_S = 0.1
"""Lengths that differ by less than this count as equal."""
_UNEQUAL = (
    "the lengths differ in {count} of clips, such as {example}. People may tell the clips by that, "
    "and side by side the shorter freezes on its last frame. Unless you mean that, cut them "
    "alike with `until: {{time_s: …}}` or the scene's `to_s`."
)
_COPIES = "the two files are the same in {count} of clips, such as {example}. Is one a stray copy?"


def compared_clip_warnings(study: Study) -> Iterator[str]:
    """Give at most one warning of each kind for a part, with a count and an example."""
    found: defaultdict[tuple[str, str], dict[frozenset[Path], str]] = defaultdict(dict)
    for trial in study.conditions():
        if trial.check or study.protocol.parts[trial.part].practice:
            continue
        videos = filter(None, map(_file_and_length, study.setup(trial).recipes))
        for (a, a_s), (b, b_s) in combinations(videos, 2):
            if a == b:
                continue
            if filecmp.cmp(a, b, shallow=False):
                fault, example = _COPIES, f"{_name(a)} and {_name(b)}"
            elif abs(a_s - b_s) > NOTICEABLE_S:
                fault, example = _UNEQUAL, f"{_name(a)} ({a_s:.1f} s) and {_name(b)} ({b_s:.1f} s)"
            else:
                continue
            found[trial.part, fault].setdefault(frozenset((a, b)), example)
    for (part, fault), pairs in found.items():
        text = fault.format(count=counted(len(pairs), "pair"), example=next(iter(pairs.values())))
        yield f"{study.place(part)}: {text}"


def _file_and_length(recipe: Recipe) -> tuple[Path, float] | None:
    if not isinstance(video := recipe.scene.params, VideoParams):
        return None
    return video.file, min(video.clip().times_s()[-1], recipe.until_time_s or math.inf)


def _name(file: Path) -> str:
    return f"{file.parent.name}/{file.name}"
