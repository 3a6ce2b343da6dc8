"""Choosing the presentations that ``render`` draws, and grouping them for comparison."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from camstudy.core.documents import plain_value
from camstudy.core.errors import UserError, suggest
from camstudy.protocols.factors import text_of
from camstudy.protocols.schedule import Trial
from camstudy.stimuli.recipe import Recipe
from camstudy.study.study import Study

MOST_COMPARED = 6


@dataclass(frozen=True, eq=False)
class Shot:
    """One presentation to render. A paired trial has two, one for each level in the pair."""

    number: int
    """Its number among all the protocol's shots, so file names do not depend on the selection."""
    trial: Trial
    levels: dict[str, str]
    recipe: Recipe

    def label(self, without: str = "") -> str:
        """The shot's part and levels as text, leaving out the factor ``without``."""
        told = ", ".join(
            f"{name} {level}" for name, level in self.levels.items() if name != without
        )
        return f"{self.trial.part}: {told}" if told else self.trial.part

    def stem(self, without: str = "") -> str:
        """A file name for the shot, without a suffix, that is valid on every system."""
        words = re.sub(r"[^\w.]+", "-", self.label(without)).strip("-.")
        return f"{self.number:03}-{words.encode()[:90].decode(errors='ignore')}".rstrip("-.")


@dataclass(frozen=True)
class Group:
    """Shots to show side by side. They differ only in ``factor``, unless that is empty."""

    factor: str
    shots: list[Shot]


def select(study: Study, parts: Sequence[str], where: Sequence[str]) -> list[Shot]:
    """List the distinct shots in ``parts`` that match the ``FACTOR=LEVEL`` rules in ``where``.

    No parts means all of them. Practice is left out where it shows the same as another part.
    """
    for part in parts:
        if part not in study.protocol.parts:
            remedy = suggest(part, study.protocol.parts)
            raise UserError(f"there is no part `{part}`", place="--part", remedy=remedy)
    shots = [shot for shot in _every_shot(study) if not parts or shot.trial.part in parts]
    wanted: dict[str, set[str]] = {}
    for rule in where:
        factor, level = _rule(rule, shots)
        wanted.setdefault(factor, set()).add(level)
    found: dict[object, Shot] = {}
    for shot in shots:
        if all(shot.levels.get(factor) in levels for factor, levels in wanted.items()):
            repeated = shot.trial.practice and (None, shot.recipe.condition) in found
            if not repeated:
                found.setdefault((shot.trial.part, shot.recipe.condition), shot)
                found.setdefault((None, shot.recipe.condition), shot)
    if not found:
        message = "no condition has all these levels" if where else "the protocol has no trials"
        raise UserError(message, remedy="`camstudy plan` lists the conditions.")
    return list(dict.fromkeys(found.values()))


def grouped(study: Study, shots: Sequence[Shot], factor: str | None) -> list[Group]:
    """Divide shots into groups that differ in ``factor``, by default one that sets the camera."""
    if factor:
        _check_factor(factor, shots, "--compare")
    groups = []
    for part in dict.fromkeys(shot.trial.part for shot in shots):
        own = [shot for shot in shots if shot.trial.part == part]
        names = [factor] if factor else [study.protocol.parts[part].compared, *own[0].levels]
        choices = [_by(name, own) for name in names if name]
        if not factor:  # The rows of a conditions file may differ in every column at once.
            choices.append(_split("", own))
        groups += max(choices, key=_worth)
    return groups


def _every_shot(study: Study) -> list[Shot]:
    shots: dict[object, Shot] = {}
    for trial in sorted(study.extremes(), key=lambda trial: trial.practice):
        crossing = study.protocol.crossings[trial.part]
        members, places = study.setup(trial).members, crossing.part.places
        for member, recipe in zip(members, study.recipes(trial), strict=True):
            levels = {
                name: text_of(level)
                for name, level in (crossing.relevant(trial.groups) | member).items()
                if name not in ("first", "second", "pair", *places) and "." not in name
            }
            key = trial.part, recipe.condition, *levels.items()
            shots.setdefault(key, Shot(len(shots) + 1, trial, levels, recipe))
    return list(shots.values())


def _rule(rule: str, shots: Sequence[Shot]) -> tuple[str, str]:
    factor, equals, level = (piece.strip() for piece in rule.partition("="))
    if not equals:
        raise UserError(f"`{rule}` has no level", place="--where", remedy="Write FACTOR=LEVEL.")
    _check_factor(factor, shots, "--where")
    known = dict.fromkeys(shot.levels[factor] for shot in shots if factor in shot.levels)
    for one in known:
        if text_of(plain_value(one)) == text_of(plain_value(level)):
            return factor, one
    raise UserError(
        f"`{factor}` has no level `{level}`", place="--where", remedy=suggest(level, known)
    )


def _check_factor(factor: str, shots: Sequence[Shot], place: str) -> None:
    known = dict.fromkeys(name for shot in shots for name in shot.levels)
    if factor not in known:
        message = f"these conditions have no factor `{factor}`"
        raise UserError(message, place=place, remedy=suggest(factor, known))


def _by(factor: str, shots: Sequence[Shot]) -> list[Group]:
    alike: dict[object, list[Shot]] = {}
    for shot in shots:
        others = tuple(item for item in shot.levels.items() if item[0] != factor)
        alike.setdefault(others if factor in shot.levels else shot, []).append(shot)
    order = list(dict.fromkeys(shot.levels.get(factor) for shot in shots))
    for members in alike.values():
        members.sort(key=lambda shot: order.index(shot.levels.get(factor)))
    return [group for members in alike.values() for group in _split(factor, members)]


def _split(factor: str, shots: list[Shot]) -> list[Group]:
    firsts = range(0, len(shots), MOST_COMPARED)
    return [Group(factor, shots[first : first + MOST_COMPARED]) for first in firsts]


def _worth(groups: list[Group]) -> tuple[bool, bool]:
    """Rank a grouping by whether any group has several shots, and then if they share a scene."""
    several = [[shot.recipe.scene for shot in g.shots] for g in groups if len(g.shots) > 1]
    return bool(several), any(scenes.count(scenes[0]) == len(scenes) for scenes in several)
