"""Press a key when something changes."""

from collections.abc import Sequence
from typing import Self

from pydantic import Field, model_validator

from camstudy.core.params import Params, mistake
from camstudy.participants.journals.presses import score_presses
from camstudy.protocols.factors import GivenLevel, Levels, text_of
from camstudy.protocols.strings import Strings
from camstudy.stimuli.recipe import Recipe
from camstudy.study.stage import Stage
from camstudy.study.task import Task, TrialResult


class DetectParams(Params):
    prompt: str = Field("", description="A line shown under the motion.")
    signal: bool | None = Field(None, description="Whether this trial's event calls for a press.")
    before: GivenLevel | None = Field(
        None, description="In place of `signal`: a press is right if this differs from `after`."
    )
    after: GivenLevel | None = Field(None, description="What the event changes `before` to.")
    key: str = Field(
        "enter",
        pattern=r"^(enter|space|[0-9a-z])$",
        description="`enter` (the trigger), a digit, a letter, or `space`, which then asks for "
        "no break.",
    )
    after_s: float = Field(1.5, ge=0, le=60, description="How long past the end a press counts.")

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        given = [self.signal is not None, self.before is not None, self.after is not None]
        if given not in ([True, False, False], [False, True, True]):
            raise mistake(
                "it is not clear when a press is right",
                "Give either `signal`, or both `before` and `after`.",
            )
        return self


class Detect(Task):
    """The participant presses a key on noticing a change. Every press is recorded.

    Presses are timed from the flip that first shows the camera's or the scene's first event, or
    from the onset where there is none. A press answers the latest event before it, so the trial's
    response is a press before any second event. A press never cuts the presentation short.
    """

    kind = "detect"
    Params = DetectParams
    params: DetectParams

    def __init__(self, params: DetectParams, levels: Levels) -> None:
        super().__init__(params, levels)
        self.columns = {
            "response": "1 where the key was pressed after the event and before any other, else 0.",
            "expected": "1 where the event called for a press, else 0.",
            "correct": "1 where the response was the expected one, else 0.",
            "rt_s": "From the flip that first showed the event to the first press after it.",
            "event_s": "From the onset to that flip.",
            "window_s": "From that flip until presses stopped counting, or the next event.",
            "early_presses": "Presses before the event.",
            "presses_s": "The time of every press, from the event.",
            "events": "How many events there were; 1 where there was none.",
            "events_answered": "How many of them were followed by a press before the next.",
        }
        self.change = (
            {"before": params.before, "after": params.after} if params.signal is None else {}
        )
        self.columns |= {side: f"What there was {side} the event." for side in self.change}
        self.expected = int(params.signal or text_of(params.before) != text_of(params.after))
        self.answer_s = params.after_s

    def run(self, stage: Stage, recipes: Sequence[Recipe]) -> TrialResult:
        params = self.params
        presses = stage.listen(
            recipes[0],
            key=params.key,
            after_s=params.after_s,
            signal=bool(self.expected),
            hint=params.prompt,
        )
        zero_s = presses.event_s or 0.0
        times = [t_s - zero_s for t_s in presses.times_s]
        later_s = [t_s - zero_s for t_s in presses.later_s]
        scores = score_presses(times, later_s, presses.closed_s - zero_s, self.expected)
        return scores | {"event_s": presses.event_s, **self.change}

    def feedback(self, strings: Strings) -> str:
        return strings.feedback_change if self.expected else strings.feedback_no_change
