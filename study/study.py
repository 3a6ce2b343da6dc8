"""A protocol with its tasks, cameras and scenes looked up and their parameters checked."""

import json
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import camstudy
from camstudy.core.errors import UserError, each, raise_all
from camstudy.core.kinds import K, Registry, Spec
from camstudy.core.params import FOR_RECORDS, Files, P, validate
from camstudy.participants.storage.registration import as_frozen
from camstudy.participants.storage.versions import Version
from camstudy.protocols.crossing import Crossing
from camstudy.protocols.defaults import note_changed_defaults
from camstudy.protocols.during import During
from camstudy.protocols.factors import Level, Levels, matches, text_of
from camstudy.protocols.format import Order
from camstudy.protocols.items import item_columns
from camstudy.protocols.loader import load_protocol
from camstudy.protocols.parts import Part, Until
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.schedule import Trial
from camstudy.protocols.sickness import sickness_columns
from camstudy.protocols.snapshot import Snapshot, take_snapshot
from camstudy.protocols.variables import fill_in, substitute
from camstudy.stimuli.camera import CAMERAS
from camstudy.stimuli.controls import Knob
from camstudy.stimuli.player import FRAME_COLUMNS
from camstudy.stimuli.pose import Lens
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scene import SCENES, Scene
from camstudy.stimuli.sound_and_rumble import RumbleParams, SoundParams
from camstudy.stimuli.view import ViewParams
from camstudy.study.plugins import load_plugins, raise_if_from_plugin
from camstudy.study.task import TASKS, Task, TrialResult


@dataclass(frozen=True)
class Setup:
    """The task and recipes of one condition. The recipes do not have a trial's seed yet."""

    task: Task
    recipes: tuple[Recipe, ...]
    roles: tuple[str, ...]
    """What each recipe is in the trial, such as ``first``. A lone one's role is empty."""
    members: tuple[Levels, ...]
    """The levels of each recipe."""
    during: During | None = None


class Study:
    """A protocol with its own plug-ins, which sets up the task and presentations of each trial.

    Making one runs the protocol's plug-in files. Studies do not affect each other, and several
    threads may use one study. A ``with study:`` block is optional, and may be entered any number
    of times. It turns an exception from a plug-in into a ``UserError`` at the plug-in's line, and
    lets code that is not given the study, such as ``protocol_schema``, find the study's kinds.
    """

    def __init__(self, protocol: Protocol) -> None:
        self.protocol = protocol
        self.plugins = protocol.files.plugins = load_plugins(protocol.definition.plugins)
        self.lens = Lens(protocol.definition.display.fov())
        self._setups: dict[object, Setup] = {}
        self._specs: dict[object, Spec[Any]] = {}
        self._keep_stored_defaults()

    def _keep_stored_defaults(self) -> None:
        """Give the tasks, scenes and cameras the defaults that a stored version had."""
        files = self.protocol.files
        listed = files.as_run.get("conditions", ())
        stored = {_key(one["part"], one["levels"]): one for one in listed}
        before, named = deepcopy(files.defaults), set(files.named)
        for trial in self.extremes() if stored else ():
            if one := stored.get(_key(trial.part, trial.groups | trial.levels)):
                setup = self.setup(trial)
                for recipe, shown in zip(setup.recipes, one["presentations"], strict=False):
                    for key in shown.keys() - {"until"}:
                        note_changed_defaults(getattr(recipe, key), shown[key], files.defaults)
                note_changed_defaults(setup.task.params, one["ask"], files.defaults)
        if files.defaults != before:
            files.named = named
            self._setups.clear()
            self._specs.clear()

    def __enter__(self) -> Self:
        self.plugins.__enter__()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.plugins.__exit__()
        raise_if_from_plugin(error)

    def conditions(self) -> list[Trial]:
        """List one trial for each distinct condition, in file order, with staircases at maximum."""
        return list(self._conditions(top=True))

    def extremes(self) -> list[Trial]:
        """List the ``conditions``, followed by each staircase's conditions at its minimum."""
        parts = self.protocol.parts
        return [*self.conditions(), *(t for t in self._conditions(False) if parts[t.part].adaptive)]

    def _conditions(self, top: bool) -> Iterator[Trial]:
        for name, crossing in self.protocol.crossings.items():
            part, seen = crossing.part, set()
            for groups in self.protocol.groups:
                if not matches(groups, part.only):
                    continue
                usual = [(0, levels) for levels in crossing.cells(groups) + crossing.last]
                for check, levels in [*usual, *enumerate(crossing.checks, 1)]:
                    stairs = part.adaptive and part.factors[part.adaptive].staircase
                    if part.adaptive and stairs and not check:
                        levels = levels | {part.adaptive: stairs.max if top else stairs.min}
                    if (key := (check, _key(name, crossing.relevant(groups) | levels))) not in seen:
                        seen.add(key)
                        seed = self.protocol.seed % 2**31
                        yield Trial(
                            name, 1, len(seen), levels, seed, part.practice, groups, check=check
                        )

    def distinct_recipes(self, by_part: bool = False) -> list[tuple[Trial, Recipe]]:
        """List the distinct recipes, each with the first trial that shows it."""
        found: dict[object, tuple[Trial, Recipe]] = {}
        for trial in self.extremes():
            for recipe in self.recipes(trial):
                found.setdefault((by_part and trial.part, recipe.condition), (trial, recipe))
        return list(found.values())

    @cached_property
    def has_sound(self) -> bool:
        """Whether any presentation can be heard."""
        return any(recipe.audible for _, recipe in self.distinct_recipes())

    @cached_property
    def has_rumble(self) -> bool:
        """Whether any presentation drives a game pad's motors."""
        return any(recipe.rumble.by_cue for _, recipe in self.distinct_recipes())

    def task(self, trial: Trial, levels: Levels | None = None) -> Task:
        """Return a trial's task. ``levels`` sets a staircase's level, by default its maximum."""
        return self.setup(trial, levels).task

    def recipes(self, trial: Trial, levels: Levels | None = None) -> list[Recipe]:
        """Return what a trial shows: one recipe, or several in the order shown."""
        return [replace(recipe, seed=trial.seed) for recipe in self.setup(trial, levels).recipes]

    def setup(self, trial: Trial, levels: Levels | None = None) -> Setup:
        """Return a trial's task and recipes, or raise every mistake in their parameters."""
        levels = trial.levels if levels is None else levels
        if adjusted := self.protocol.parts[trial.part].adjusted:
            levels = levels | {adjusted: None}
        key = _key(trial.part, trial.groups | levels)
        if key not in self._setups:
            crossing = self.protocol.crossings[trial.part]
            name, factors = crossing.part.adaptive, crossing.part.factors
            if name and levels.get(name) is None and (stairs := factors[name].staircase):
                levels = levels | {name: stairs.max}
            with self.plugins:
                self._setups[key] = self._set_up(crossing, trial.groups, levels)
        return self._setups[key]

    def _set_up(self, crossing: Crossing, groups: Levels, levels: Levels) -> Setup:
        errors: list[UserError] = []

        def attempt(make: Any, *arguments: Any) -> Any:
            try:
                return make(crossing, *arguments)
            except UserError as error:
                errors.extend(each(error))

        part = crossing.part
        values = [x for f in part.factors.values() if f.adjust for x in f.adjust.values()]
        if values:
            levels = levels | {part.adjusted or "": values[-1]}
        task = attempt(self._task, levels, crossing.variables(groups | levels))
        members = dict(zip(crossing.part.places or [""], crossing.members(levels), strict=True))
        if task and (shown := task.levels_shown()):
            members = attempt(self._members, levels, shown) or members
        settings = [levels | {part.adjusted or "": value} for value in values] or members.values()
        pieces = [
            (
                attempt(self._spec, "scene", SCENES, variables),
                attempt(self._spec, "camera", CAMERAS, variables),
                attempt(self._params, "until", Until, variables),
                attempt(self._params, "view", ViewParams, variables),
                attempt(self._params, "sound", SoundParams, variables),
                attempt(self._params, "rumble", RumbleParams, variables),
            )
            for variables in (crossing.variables(groups | one) for one in settings)
        ]
        during = attempt(self._during, crossing.variables(groups | levels))
        raise_all({error.place: error for error in errors}.values() if values else errors)
        recipes = tuple(
            Recipe(scene, camera, 0, until.distance_m, until.time_s, until.key, until.goal, *rest)
            for scene, camera, until, *rest in pieces
        )
        if part.compared:
            return Setup(task, recipes, tuple(members), tuple(members.values()), during)
        recipe = recipes[-1]
        if values:
            recipe = replace(
                recipe, until_key=recipe.until_key or "enter", knob=Knob(values, recipes)
            )
        try:
            split = task.split_recipe(recipe)
        except UserError as error:
            raise placed(error, self.place(part.part)) from None
        return Setup(task, tuple(split.values()), tuple(split), (levels,) * len(split), during)

    def _during(self, crossing: Crossing, variables: dict[str, Any]) -> During | None:
        place = self.protocol.place(*crossing.where, "during")
        return crossing.part.during and fill_in(crossing.part.during, variables, place)

    def _members(
        self, crossing: Crossing, levels: Levels, shown: dict[str, Level]
    ) -> dict[str, Levels]:
        name = crossing.part.compared or ""
        named = crossing.part.factors[name].levels
        for role, level in shown.items():
            if isinstance(named, dict) and text_of(level) not in named:
                raise UserError(
                    f"no level of `{name}` is named `{text_of(level)}`",
                    place=self.protocol.place(*crossing.where, "ask")((role,)),
                    remedy="Name it among the levels, and `exclude` it from the crossing.",
                )
        return {role: levels | {name: level} for role, level in shown.items()}

    def _filled(self, crossing: Crossing, key: str, variables: dict[str, Any]) -> Any:
        place = self.protocol.place(*crossing.where, key)
        return substitute(getattr(crossing.part, key), variables, place)

    def _spec(
        self, crossing: Crossing, key: str, registry: Registry[K], variables: dict[str, Any]
    ) -> Spec[K]:
        data = self._filled(crossing, key, variables)
        if (known := (key, json.dumps(data))) not in self._specs:
            place = self.protocol.place(*crossing.where, key)
            self._specs[known] = registry.spec(data, place, self.protocol.files)
        return self._specs[known]

    def _params(self, crossing: Crossing, key: str, cls: type[P], variables: dict[str, Any]) -> P:
        data = self._filled(crossing, key, variables)
        return validate(cls, data, self.protocol.place(*crossing.where, key), self.protocol.files)

    def _task(self, crossing: Crossing, levels: Levels, variables: dict[str, Any]) -> Task:
        part, place = crossing.part, self.protocol.place(*crossing.where)
        cls = TASKS.get(part.task, place(("task",)))
        needed = "paired" if cls.paired else "together" if cls.shows_all_levels else ""
        given = "paired" if part.paired else "together" if part.together else ""
        if needed != given:
            shows = {"paired": "a pair", "together": "all levels of a factor at once"}
            raise UserError(
                f"the task `{part.task}` shows {shows.get(needed, 'one presentation')}",
                place=place(("task",)),
                remedy=f"Give one factor `{needed}: true`." if needed else f"Remove `{given}`.",
            )
        if cls.adjusts_a_factor != bool(part.adjusted):
            raise UserError(
                f"the task `{part.task}` adjusts {'a' if cls.adjusts_a_factor else 'no'} factor",
                place=place(("task",)),
                remedy="Use `task: adjust` together with one factor `{adjust: {min: 0, max: 1}}`.",
            )
        params = self._params(crossing, "ask", cls.Params, variables)
        try:
            return Spec(cls, params).build(levels)
        except UserError as error:
            raise placed(error, place(("ask",))) from None

    def presentation(self, trial: Trial, recipe: Recipe) -> Presentation:
        """Start a presentation of a recipe. An error without a place is given that of the part."""
        try:
            return Presentation(recipe, self.lens)
        except UserError as error:
            raise placed(error, self.place(trial.part)) from None

    def place(self, part: str) -> str:
        """The file and line of a part."""
        return self.protocol.document.place(self.protocol.crossings[part].where)

    def checked_result(self, task: Task, result: Any) -> TrialResult:
        """Return a task's result, after checking its keys against the task's ``columns``."""
        if not isinstance(result, dict) or not result.keys() <= task.columns.keys():
            raise UserError(
                f"the task `{task.kind}` returned {str(result)[:200]}, unlike its `columns`",
                remedy="Return a dict, and declare each of its keys in `columns`.",
            )
        return result

    def columns(self, name: str) -> dict[str, str]:
        """The factor, result and measure columns of a part or questionnaire, with meanings."""
        protocol = self.protocol
        columns = dict.fromkeys(protocol.definition.groups, "Between-participant factor.")
        crossing = protocol.crossings.get(name) or protocol.about(name)
        columns |= dict.fromkeys(crossing.columns if crossing else (), "Factor.")
        columns = sickness_columns(protocol, name) | columns
        if name in protocol.questionnaires:
            scores = {x: y.meaning() for x, y in protocol.questionnaires[name].scores.items()}
            return columns | item_columns(protocol.items(name)) | scores
        for trial in self.conditions():
            if trial.part == name and not trial.check:
                setup = self.setup(trial)
                columns |= setup.task.columns
                if during := crossing and crossing.part.during:
                    columns |= during.columns(self.presentation(trial, setup.recipes[0]).end_s or 0)
                for role, recipe in zip(setup.roles, setup.recipes, strict=True):
                    for key, meaning in recipe.measures.items():
                        columns.setdefault(f"{role}_{key}" if role else key, meaning)
        return columns

    @cached_property
    def frame_columns(self) -> dict[str, dict[str, str]]:
        """Each part's frame-log columns with their meanings, without raw joystick values."""
        columns: dict[str, dict[str, str]] = {name: {} for name in self.protocol.parts}
        for trial, recipe in self.distinct_recipes(by_part=True):
            columns[trial.part] |= (
                (own := self.presentation(trial, recipe).columns) | FRAME_COLUMNS | own
            )
        return columns

    @cached_property
    def snapshot(self) -> Snapshot:
        """The protocol as it is stored with records."""
        from camstudy.analysis.plan import resolve_plan

        resolved = self.protocol.definition.model_dump(
            mode="json", by_alias=True, context=FOR_RECORDS
        )
        resolved["camstudy"] = camstudy.__version__
        resolved["analysis"] = resolve_plan(self.protocol)
        resolved["columns"] = {name: self.columns(name) for name in self.protocol.parts}
        resolved["frame_columns"] = self.frame_columns
        resolved["conditions"] = [
            {
                "part": trial.part,
                "levels": trial.groups | trial.levels,
                "ask": self.task(trial).params.model_dump(
                    mode="json", by_alias=True, context=FOR_RECORDS
                ),
                "presentations": [recipe.as_data(seed=False) for recipe in self.recipes(trial)],
            }
            for trial in self.extremes()
        ]
        return take_snapshot(self.protocol, resolved)


def reopen_study(path: Path, files: Files | None = None) -> Study:
    """Open a study without checking it, in a worker of the process that did check it."""
    return Study(load_protocol(path, files or as_frozen(path)))


def open_version(version: Version) -> Study:
    """Open a stored version from its copy. This runs its plug-ins, so check the trust first."""
    with Study(version.load()) as study:
        # The files are verified, and a later release might name or hash them another way.
        study.snapshot = replace(study.snapshot, hash=version.hash)
    return study


def _key(part: str, levels: Levels) -> object:
    return part, *levels.items()


def placed(error: UserError, place: str) -> UserError:
    """Return the error, with this place added if it has none."""
    if error.place or len(each(error)) > 1:
        return error
    return UserError(error.message, place=place, remedy=error.remedy)


def shown_texts(study: Study) -> list[str]:
    """Every string that a participant may be shown, without repeats.

    It errs on the side of too many, since it is used to look for missing glyphs.
    """
    protocol = study.protocol
    definition = protocol.definition
    found: list[Any] = [definition.text.model_dump(), definition.safety.model_dump()]
    for where, step in protocol.steps:
        if not isinstance(step, Part | Order):
            found.append(data := step.model_dump(exclude={"only", "where", "simulate"}))
            name = data.get("each") or data.get("of_part")
            about = protocol.crossings[name] if name else protocol.host(where)
            if "$" in str(data) or data.get("of_part"):
                found += [definition.groups, about.levels if about else ()]
    scenes: dict[int, Spec[Scene]] = {}
    for trial in study.conditions():
        found.append(study.task(trial).params.model_dump())
        found.append((during := study.setup(trial).during) and during.model_dump())
        scenes |= {id(recipe.scene): recipe.scene for recipe in study.recipes(trial)}
    found += [list(scene.build(0).captions()) for scene in scenes.values()]
    return list(dict.fromkeys(_strings(found)))


def _strings(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list | tuple):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _strings(item)
