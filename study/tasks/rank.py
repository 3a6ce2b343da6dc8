"""Put several presentations in order."""

from collections.abc import Sequence

from pydantic import Field

from camstudy.core.errors import UserError
from camstudy.protocols import items
from camstudy.protocols.factors import LIMIT_TOGETHER, Level, Levels, text_of
from camstudy.protocols.parts import positions
from camstudy.stimuli.recipe import Recipe
from camstudy.study.stage import Stage
from camstudy.study.task import Task, TrialResult
from camstudy.study.tasks._answers import CHOICE_COLUMNS, LOOPS_COLUMN, ComparisonParams


class RankParams(ComparisonParams):
    loop: bool = Field(True, description="Keep playing above the questions, after a whole showing.")
    labels: list[str] = Field(
        [*"ABCDEF"], description="What the presentations are called, from the top left."
    )


class RankTask(Task):
    """The participant puts two to six presentations in order, best first. They play together.

    The part needs a factor with `together: true`, whose levels change places from trial to trial.
    The column `rank`, or that of each criterion, has the whole order, as in `b > a > c`, and
    `rank_b` has the rank of the level `b`.
    """

    kind = "rank"
    shows_all_levels = True
    Params = RankParams
    params: RankParams

    def __init__(self, params: RankParams, levels: Levels) -> None:
        super().__init__(params, levels)
        placed = [levels.get(place) for place in positions(LIMIT_TOGETHER)]
        shown = [level for level in placed if level is not None]
        self.members = {text_of(level): level for level in shown}
        if len(self.members) < len(shown):
            raise UserError("a level is shown twice in one trial", remedy="Change one.")
        if odd := [level for level in self.members if ">" in level]:
            raise UserError(f"`{odd[0]}` cannot be ranked, since it has a `>`", remedy="Rename it.")
        if len(set(params.labels[: len(shown)])) < len(shown):
            raise UserError(f"{len(shown)} different labels are needed", remedy="Add to `labels`.")
        options = dict(zip(self.members, params.labels, strict=False))
        self.items = [
            items.Rank(id=name, type="rank", prompt=prompt, options=options)
            for name, prompt in (params.criteria or {"rank": params.prompt}).items()
        ]
        self.columns = {
            "response": "The level that was ranked best, for the first question.",
            **{name: CHOICE_COLUMNS[name] for name in ("rt_s", "confirm_s", "early_presses")},
            "changes": "How often a place was taken back in the first question.",
            **(LOOPS_COLUMN if params.loop else {}),
            **items.item_columns(self.items),
        }
        self.answer_s = sum(item.answer_s for item in self.items)

    def levels_shown(self) -> dict[str, Level]:
        return self.members

    def answer_options(self) -> dict[str, Sequence[str] | None]:
        return {"response": list(self.members)}

    def run(self, stage: Stage, recipes: Sequence[Recipe]) -> TrialResult:
        first, params = self.items[0], self.params
        labels = list(first.options.values())
        stage.present(
            recipes,
            labels=labels,
            side_by_side=True,
            hint=params.hint,
            then=first,
            loop=params.loop,
        )
        answers = [stage.ask(item, timed=item is first) for item in self.items]
        ranking, rt_s, confirm_s, changes = answers[0]
        result = {"response": ranking[0], "rt_s": rt_s, "confirm_s": confirm_s, "changes": changes}
        result["early_presses"] = stage.early_presses()
        if params.loop:
            result["loops"] = stage.loops()
        for item, answer in zip(self.items, answers, strict=True):
            result |= items.ranking_values(item.id, answer.value) | {f"{item.id}_rt_s": answer.rt_s}
        return result
