"""Warnings about stimuli that look identical, or that reveal the answer by an unintended cue."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from camstudy.protocols.factors import text_of
from camstudy.protocols.schedule import Trial
from camstudy.stimuli.pose import Lens
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.study.study import Study
from camstudy.study.tasks.detect import Detect

RATE_HZ = 30.0
SAME = np.array([1e-4] * 3 + [1e-2] * 4)
"""Poses that never differ by more than this, in metres and degrees, look the same."""
NOTICEABLE = 0.1
"""Durations or distances that differ by less than this share count as equal."""
GIVEAWAY = 0.85
"""How well a feature must sort right answers to be warned of; 0.5 is chance."""
SHOWN = 5


@dataclass(frozen=True)
class Played:
    """The record of one presentation that was simulated from start to end."""

    content: object
    """Identifies what is shown, heard and felt, apart from the camera's path."""
    poses: NDArray[np.float64]
    features: dict[str, float]
    out_of_frame: float

    def same_as(self, other: "Played") -> bool:
        """Whether nobody could tell the two apart."""
        if self.content != other.content or self.poses.shape != other.poses.shape:
            return False
        return bool((np.abs(self.poses - other.poses) <= SAME).all())


def play(recipe: Recipe, lens: Lens) -> Played:
    """Simulate a presentation, with scripted input where a participant would steer."""
    shown = Presentation(recipe, lens)
    poses, lost = [], 0
    # Where the participant points the view, a miss is the script's and says nothing of the design.
    pointed = bool(shown.uses & {"steer", "look"})
    for frame in shown.play(RATE_HZ):
        poses.append((*frame.pose, frame.lens.fov_deg))
        target = None if pointed else frame.scene.target_m
        lost += target is not None and not frame.lens.sees(frame.pose, target)
    features = {"duration": shown.t_s, "distance covered": shown.distance_m}
    drawn = recipe.camera.as_data() if shown.camera.placements() else None
    view = recipe.view.model_copy(update={"fov_deg": None})
    sounded = {*recipe.sound.by_cue, *recipe.rumble.by_cue}
    cues = [(name, round(t_s, 3), gain) for name, t_s, gain, _ in shown.cues if name in sounded]
    content = repr(recipe.scene), drawn, view, recipe.heard_and_felt, cues
    return Played(content, np.array(poses), features, lost / len(poses))


def review_part(study: Study, part: str) -> Iterator[str]:
    """Simulate one part's stimuli, and warn of identical conditions and unintended cues."""
    trials = [trial for trial in study.conditions() if trial.part == part and not trial.check]
    plays: dict[object, Played] = {}
    shown: dict[str, Played] = {}
    for trial in trials:
        halved = getattr(study.task(trial).params, "layout", "") == "side_by_side"
        lens = study.lens._replace(aspect=study.lens.aspect / (1 + halved))
        members = study.setup(trial).members
        for levels, recipe in zip(members, study.recipes(trial), strict=True):
            if recipe.condition not in plays:
                plays[recipe.condition] = play(recipe, lens)
            hidden = (*study.protocol.parts[part].places, "pair") if len(members) > 1 else ()
            named = {
                k: v for k, v in (trial.groups | levels).items() if k not in hidden and "." not in k
            }
            shown[_name(named)] = plays[recipe.condition]
    seen = [(trial, [plays[r.condition] for r in _judged(study, trial)]) for trial in trials]
    yield from _few(_identical(shown, seen))
    yield from _few(
        f"the target is out of frame for {one.out_of_frame:.0%} of the time in {name}."
        for name, one in shown.items()
        if one.out_of_frame >= 0.005
    )
    for feature in ("duration", "distance covered"):
        yield from _giveaway(study, seen, feature)


Seen = list[tuple[Trial, list[Played]]]


def _judged(study: Study, trial: Trial) -> list[Recipe]:
    """What a trial shows, without the reference of a pair."""
    setup, paired = study.setup(trial), study.protocol.parts[trial.part].paired
    shown = zip(setup.roles, study.recipes(trial), strict=True)
    return [recipe for role, recipe in shown if not (paired and role == "reference")]


def _name(levels: dict[str, object] | dict[str, bool | int | float | str | None]) -> str:
    named = ", ".join(f"{name} = {text_of(level)}" for name, level in levels.items())
    return f"`{named}`" if named else "its one condition"


def _few(warnings: Iterator[str]) -> Iterator[str]:
    found = list(dict.fromkeys(warnings))
    yield from found[:SHOWN]
    if len(found) > SHOWN:
        yield f"and {len(found) - SHOWN} more like the last."


def _identical(shown: dict[str, Played], seen: Seen) -> Iterator[str]:
    if seen and len(seen[0][1]) == 2:
        for trial, (first, second) in seen:
            if first.same_as(second):
                levels = {k: v for k, v in trial.levels.items() if k not in ("first", "second")}
                yield f"the two members are identical in {_name(levels)}."
        return
    firsts: dict[str, Played] = {}
    for name, one in shown.items():
        if twin := next((other for other, earlier in firsts.items() if earlier.same_as(one)), None):
            yield f"{twin} and {name} are identical."
        else:
            firsts[name] = one


def _larger(a: float, b: float) -> float:
    """1 if ``a`` is noticeably larger, 0 if smaller, and else one half."""
    return 0.5 if abs(a - b) <= NOTICEABLE * max(a, b, 1.0) else float(a > b)


def _giveaway(study: Study, seen: Seen, feature: str) -> Iterator[str]:
    """Whether the right answer can be told from one feature, within a block."""
    scores: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    blocks: defaultdict[object, defaultdict[str, list[float]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for trial, played in seen:
        if (expected := study.task(trial).expected) is None:
            continue
        values = [one.features[feature] for one in played]
        if len(values) == 2:
            values = values if text_of(expected) == text_of(trial.levels["first"]) else values[::-1]
            scores["the right one of a pair", "the wrong one"].append(_larger(*values))
        else:
            blocked = study.protocol.parts[trial.part].blocked
            block = (*trial.groups.values(), *(trial.levels[name] for name in blocked))
            answer = f"`{text_of(expected)}`"
            if isinstance(study.task(trial), Detect):
                answer = "trials with a change" if expected else "trials with no change"
            blocks[block][answer] += values
    for answers in blocks.values():
        for a, b in combinations(answers, 2):
            scores[a, b] += [_larger(x, y) for x, y in product(answers[a], answers[b])]
    shares = {pair: float(np.mean(found)) for pair, found in scores.items()}
    told = [
        f"{a} from {b} {max(share, 1 - share):.0%} of the time"
        for (a, b), share in shares.items()
        if max(share, 1 - share) >= GIVEAWAY
    ]
    if told:
        yield f"{feature} alone gives the answer away: it tells {'; '.join(told[:SHOWN])}."
