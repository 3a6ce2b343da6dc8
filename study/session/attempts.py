"""Run one attempt at a trial, and record it as a ``trial`` or a ``void`` event."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from camstudy.participants.journals import events
from camstudy.participants.observers import Situation
from camstudy.protocols.items import AnyItem, item_columns
from camstudy.protocols.schedule import Trial
from camstudy.study.session.attention import marked, right_answers
from camstudy.study.session.context import SessionContext
from camstudy.study.session.resuming import ResumingStage
from camstudy.study.session.stage import Pauses, Stopped, Voided
from camstudy.study.session.staircases import position
from camstudy.study.stage import Answer
from camstudy.study.task import TrialResult
from camstudy.study.tasks._answers import ITEMS_COLUMNS, items_result

_ENDS_ANY_ATTEMPT = ("stop_key", "sickness", "restarted")


def void(session: SessionContext, attempt: Mapping[str, Any], reason: str) -> None:
    """Record that an attempt does not count. A trial cut off by a stop keeps its place."""
    action = session.protocol.parts[attempt["part"]].on_void
    if reason == "restarted" or (action == "requeue" and reason in ("stopped", "interrupted")):
        action = "repeat_now"
    seen = bool(attempt["presentations"]) or reason == "interrupted"
    session.record(events.VoidEvent, **attempt, reason=reason, action=action, seen=seen)


class SicknessLimitReached(Exception):
    """An answer has reached the sickness limit, so the trial ends here."""


class Attempt:
    """Runs the next trial of a session."""

    def __init__(self, session: SessionContext, index: int, trial: Trial) -> None:
        self.session = session
        self.stage = session.stage
        self.index = index
        self.trial = trial
        self.part = session.protocol.parts[trial.part]
        self.levels = session.progress.levels(trial)
        self.setup = session.study.setup(trial, self.levels)
        self.task = self.setup.task
        self.answers: list[tuple[AnyItem, Answer]] = []
        """The task's answers that this sitting has saved."""
        self.series: dict[str, list[Any]] = {}
        """By item: the answers given during the motion."""
        check = self.part.checks[trial.check - 1] if trial.check else None
        self.right = right_answers(check, self.task) if check else {}
        self.number = session.progress.attempts[index] + (not session.progress.unfinished)
        names = (index, trial.part, trial.block, trial.trial, self.number)
        self.which = dict(zip(events.ATTEMPT, names, strict=True))
        self.frames: dict[int, str | None] = {}
        """By the number of a presentation: its file, once that is written."""
        self.shown = session.progress.resumable()
        """What was shown before a stop, if the attempt goes on after one."""
        items = events.ItemEvent.among(session.progress.so_far) if self.shown else []
        self.task_stage = ResumingStage(self.stage, self.shown, items, self._go_on)
        if self.stage.markers:
            self.stage.markers.withhold(items)

    def run(self) -> None:
        """Run the attempt, record it, and give any feedback or break."""
        session, strings = self.session, self.session.strings
        session.enter(self._situation(), self.part)
        if not session.progress.unfinished:
            session.record(events.TrialStartedEvent, **self.which)
        elif self.shown and not self.stage.is_catching_up():
            session.record(events.TrialResumedEvent, **self.which)
        self.task_stage.showings_again = int(session.progress.is_shown_again())
        try:
            result = self._answer()
        except Voided as interruption:
            if self._outlasts(interruption.reason):
                self.stage.tell(strings.shown_again, strings.paused)
            else:
                void(session, self._trial_fields(), interruption.reason)
                self.stage.tell(strings.voided, strings.paused)
            return
        except BaseException as error:
            if self._outlasts(error.reason if isinstance(error, Stopped) else "interrupted"):
                raise
            with suppress(Exception):  # If this fails, resuming voids the attempt.
                reason = "stopped" if isinstance(error, Stopped) else "interrupted"
                void(session, self._trial_fields(), reason)
            raise
        resumed = len(events.TrialResumedEvent.among(session.progress.so_far))
        with self.stage.undisturbed():
            session.record(
                events.TrialEvent,
                task=self.task.kind,
                practice=self.trial.practice,
                order=session.progress.counted[self.trial.part] + 1,
                exposure=session.progress.exposure(self.trial),
                result=result,
                **({"resumptions": resumed} if resumed else {}),
                **self._trial_fields(),
            )
        if session.progress.unwell:
            return
        if self.part.practice:
            self._give_feedback(result)
        if self.stage.wants_rest() and session.progress.queue:
            session.record(events.RestEvent, step=self.index)
            self.stage.rest(strings.break_text)

    def _outlasts(self, reason: str) -> bool:
        """Whether the attempt is only paused by an interruption, and keeps its answers."""
        spoilt = self.task_stage.voidable or reason in _ENDS_ANY_ATTEMPT
        return not spoilt and self.session.progress.resumable() is not None

    def _answer(self) -> TrialResult:
        study, during = self.session.study, self.setup.during
        self.stage.on_answer = self._keep
        self.stage.pauses = Pauses(during, self._ask_during) if during else None
        try:
            result = self.task.run(self.task_stage, study.recipes(self.trial, self.levels))
            result = marked(study.checked_result(self.task, result), self.right)
            if self.part.adjusted:
                self.levels = self.levels | {self.part.adjusted: result.get("response")}
        except SicknessLimitReached:
            # The trial counts, with what was answered up to here.
            answers = [*self.task_stage.recalled, *self.answers]
            own = item_columns([item for item, _ in answers])
            kept = items_result(self.task_stage, answers)
            shared = self.task.columns.get("response") == ITEMS_COLUMNS["response"]
            result = {
                k: v for k, v in kept.items() if k in self.task.columns and (shared or k in own)
            }
        except Voided as interruption:
            self.stage.recover(interruption.reason)
            raise
        finally:
            self.stage.on_answer = self.stage.pauses = None
        return result | during.values(self.series) if during else result

    def _ask_during(self) -> None:
        """Ask the questions of ``during`` once, while the stage holds the motion."""
        stage, during, usual = self.stage, self.setup.during, self.stage.situation
        assert during
        t_s = (len(self.series.get(during.items[0].id, ())) + 1) * during.every_s
        stage.situation = replace(usual, occasion=(usual.occasion, t_s), elapsed_s=t_s, right={})
        stage.on_answer = None
        for item in during.items:
            answer = stage.ask(item, timed=False)
            self.series.setdefault(item.id, []).append(answer.value)
            self._save(item, answer, t_s=t_s, rt_s=answer.rt_s)
        stage.situation, stage.on_answer = usual, self._keep

    def _go_on(self, item: AnyItem, answer: Answer, resumable: bool) -> None:
        """Save an answer that does not end the trial, and with the first, what led up to it."""
        known = events.TrialShownEvent.among(self.session.progress.so_far)
        if resumable and not known and not self.setup.during:
            early = self.stage.early_presses()
            shown = {**self.which, **self._shown(), "early_presses": early}
            self.session.record(events.TrialShownEvent, **shown)
        if not (self.answers and self.answers[-1][1] is answer):
            self._keep(item, answer)

    def _keep(self, item: AnyItem, answer: Answer) -> None:
        self.answers.append((item, answer))
        self._save(item, answer, **answer._asdict(), loops=self.task_stage.loops())

    def _save(self, item: AnyItem, answer: Answer, **fields: Any) -> None:
        fields |= {"item": item.id, "type": item.type, "value": answer.value}
        self.session.record(events.ItemEvent, **self.which, **fields)
        if self.session.progress.unwell:
            raise SicknessLimitReached

    def _shown(self) -> dict[str, Any]:
        """The input, keys and presentations. What was shown twice counts by its first showing."""
        first = [dict(one) for one in self.shown["presentations"]] if self.shown else []

        def write(number: int, columns: Mapping[str, Sequence[Any]]) -> str | None:
            if number > len(first) and number not in self.frames:
                name = f"{self.index:05d}-{self.number}-{number}"
                self.frames[number] = self.session.journal.write_frames(name, columns)
            return self.frames.get(number)

        shown = self.stage.trial_record(write)
        if self.shown:
            onsets_s = {one["onset_s"] for one in shown["presentations"]}
            # After the server's restart, a page sends the first showing again with all its keys.
            if not any(one["onset_s"] in onsets_s for one in first):
                shown["keys"] = self.shown["keys"]
            shown["presentations"][: len(first)] = first
        return shown

    def _trial_fields(self) -> dict[str, Any]:
        shown = self._shown()
        roles = self.task.levels_shown() or (() if self.part.compared else self.setup.roles)
        for role, presentation in zip(roles, shown["presentations"], strict=False):
            if role:
                presentation["role"] = role
        if self.session.progress.unwell and shown["presentations"]:
            shown["presentations"][-1].setdefault("summary", {}).setdefault("ended_by", "sickness")
        if self.trial.check:
            shown["check"] = True
        return {**self.which, "levels": self.levels, "seed": self.trial.seed, **shown}

    def _give_feedback(self, result: TrialResult) -> None:
        strings = self.session.strings
        if result.get("correct") is None:
            self.stage.tell(strings.feedback_none)
        else:
            verdict = strings.feedback_right if result["correct"] else strings.feedback_wrong
            self.stage.tell(self.task.feedback(strings), verdict)

    def _situation(self) -> Situation:
        part, known, above = self.part, self.trial.groups | self.levels, None
        if self.trial.check:
            return Situation(part.part, self.index, part.simulate, known, None, True, self.right)
        if part.adaptive and (staircase := part.factors[part.adaptive].staircase):
            threshold = part.simulate.at(known).threshold
            if threshold is not None:
                level = float(self.levels[part.adaptive] or 0)
                above = position(staircase, level) - position(staircase, threshold)
        return Situation(part.part, self.index, part.simulate, known, above, factors=part.factors)
