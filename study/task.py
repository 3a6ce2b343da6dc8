"""The base class of tasks, which decide what a trial shows and asks."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from camstudy.core.errors import UserError
from camstudy.core.kinds import Kind, Registry
from camstudy.protocols.factors import Level, Levels
from camstudy.protocols.strings import Strings
from camstudy.protocols.variables import substitute
from camstudy.stimuli.recipe import Recipe
from camstudy.study.stage import Stage

TrialResult = dict[str, Any]


class Task(Kind):
    """One condition's task. It is made once and run for each trial, so it keeps no state.

    A task that cannot work with its levels raises ``UserError`` when it is made.

    Parameters
    ----------
    params
        The values under the part's ``ask``, as an instance of the class's ``Params``.
    levels
        The level of each factor in this condition, by the factor's name.

    Examples
    --------
    >>> from camstudy import Choice, Params, Task
    >>> class Smooth(Task):
    ...     kind = "smooth"
    ...     columns = {"response": "Whether the motion looked smooth."}
    ...
    ...     def run(self, stage, recipes):
    ...         question = Choice.asking("Was it smooth?", {"yes": "Yes", "no": "No"})
    ...         stage.present(recipes, then=question)
    ...         return {"response": stage.ask(question).value}
    >>> Smooth(Params(), {"speed": 2}).levels["speed"]
    2
    """

    paired: ClassVar[bool] = False
    """Whether it shows the two members of a paired factor, or one presentation."""
    shows_all_levels: ClassVar[bool] = False
    """Whether it shows at once every level of a factor that is marked ``together``."""
    adjusts_a_factor: ClassVar[bool] = False
    """Whether the participant sets the factor that is marked ``adjust``."""
    columns: Mapping[str, str] = {}
    """The name and meaning of each value that ``run`` returns."""
    expected: Any = None
    """The right answer, if there is one."""
    answer_s = 2.0
    """About how long answering takes, for the estimate of a session's length."""

    def __init__(self, params: Any, levels: Levels) -> None:
        self.params = params
        self.levels = levels

    def run(self, stage: Stage, recipes: Sequence[Recipe]) -> TrialResult:
        """Run one trial, and return its columns."""
        raise UserError(f"the task `{self.kind}` has no run()", remedy="Write one.")

    def levels_shown(self) -> dict[str, Level] | None:
        """The compared factor's level in each presentation, by its role, in the order shown.

        By default a pair's are ``first`` and ``second``. A role begins its measures' columns.
        """
        return None

    def split_recipe(self, recipe: Recipe) -> dict[str, Recipe]:
        """Turn the part's one recipe into those that ``run`` receives, by role, in the order shown.

        It is not called for a task that compares levels.
        """
        return {"": recipe}

    def answer_options(self) -> dict[str, Sequence[str] | None]:
        """The columns that an attention check judges, each with its values if they are known."""
        return {"response": None}

    def feedback(self, strings: Strings) -> str:
        """Return the text that gives the right answer after a practice trial."""
        return tell_answer(strings, self.expected)


def tell_answer(strings: Strings, answer: object) -> str:
    """The sentence that gives the right answer."""
    return str(substitute(strings.feedback_answer, {"answer": answer}))


TASKS = Registry("task", Task, "camstudy.study.tasks", "camstudy.tasks")
