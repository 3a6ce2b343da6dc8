"""The session loop: takes the schedule's steps in turn, and records each as it ends."""

import typing
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from camstudy.core.errors import UserError
from camstudy.participants.observers import Situation
from camstudy.protocols.behaviour import Simulate
from camstudy.protocols.factors import Levels, matches, text_of
from camstudy.protocols.items import AnyItem, Likert
from camstudy.protocols.schedule import Interlude, Trial, groups_of, orders, schedule
from camstudy.protocols.steps import Break, Consent, Instructions, Questionnaire, Reveal
from camstudy.protocols.variables import fill_in, substitute
from camstudy.study.session.interrupts import Stopped, Voided
from camstudy.study.session.progress import Progress
from camstudy.study.session.staircases import position
from camstudy.study.session.venue import Venue
from camstudy.study.stage import Answer
from camstudy.study.study import Study
from camstudy.study.tasks._answers import score

FINISHED = "finished"
_WELL = Simulate(ratings=1, noise=0, spread=0)


class Journal(typing.Protocol):
    """Where a session is recorded."""

    @property
    def events(self) -> Sequence[Mapping[str, Any]]: ...
    @property
    def slot(self) -> int | None: ...
    def take_slot(self) -> int: ...
    def append(self, event: str, **fields: Any) -> object: ...
    def write_frames(self, name: str, columns: Mapping[str, Sequence[Any]]) -> str | None: ...


class SessionLoop:
    """Runs a session from wherever its journal says that it stands."""

    def __init__(self, study: Study, journal: Journal, stage: Venue) -> None:
        self.study = study
        self.protocol = study.protocol
        self.strings = self.protocol.definition.text
        self.journal = journal
        self.stage = stage
        self._plan(journal.slot or 1)

    def _plan(self, slot: int) -> None:
        """Up to the consent, every slot has the same steps."""
        self.groups = groups_of(self.protocol, slot)
        self.progress = Progress(self.protocol, schedule(self.protocol, slot))
        for event in self.journal.events:
            self.progress.apply(event)

    def run(self) -> str:
        """Run to the end; ``finished``, or the reason for stopping."""
        try:
            self._pick_up()
            while self.progress.queue:
                self._check_sickness()
                self._take(self.progress.queue[0])
        except Stopped as stop:
            self._record("stopped", reason=stop.reason)
            farewells = {"refused": self.strings.refused, "escape": "", "closed": ""}
            if text := farewells.get(stop.reason, self.strings.stopped):
                self.stage.farewell(text)
            return stop.reason
        except BaseException as error:
            with suppress(UserError):
                self._record(
                    "stopped", reason="error" if isinstance(error, Exception) else "interrupt"
                )
            raise
        self._record("finished")
        self.stage.farewell(self.strings.finished)
        return FINISHED

    def _record(self, event: str, **fields: Any) -> None:
        self.journal.append(event, **fields)
        self.progress.apply({"event": event, **fields})

    def _enter(self, situation: Situation, trial: Trial | None = None) -> None:
        done = 1 - len(self.progress.queue) / len(self.progress.steps)
        self.stage.enter(situation, done, self.protocol.parts[trial.part] if trial else None)

    def _pick_up(self) -> None:
        if started := self.progress.unfinished:
            which = {key: started[key] for key in ("step", "part", "block", "trial", "attempt")}
            self._void(which, "interrupted", {"keys": [], "presentations": []})
        steps = [self.progress.steps[i] for i in self.progress.queue]
        self._consents_left = sum(isinstance(getattr(s, "step", None), Consent) for s in steps)
        self._take_slot()
        if len(self.progress.queue) < len(self.progress.steps) or self.progress.attempts:
            self._enter(Situation("resume", 0, _WELL, {}))
            self.stage.tell(self.strings.resumed)
            for step in self.progress.reminders():
                step = fill_in(step, self.groups)
                self.stage.tell(step.instructions, step.title)

    def _take_slot(self) -> None:
        if self._consents_left or any(event["event"] == "design" for event in self.journal.events):
            return
        known = self.journal.slot
        if (slot := self.journal.take_slot()) != (known or 1):
            self._plan(slot)
        named = {k: v for k, v in orders(self.protocol, slot).items() if k not in self.groups}
        self._record("design", groups=self.groups, orders=named)

    def _take(self, index: int) -> None:
        step = self.progress.steps[index]
        if isinstance(step, Trial):
            self._trial(index, step)
        else:
            self._interlude(index, step)

    def _check_sickness(self) -> None:
        if (scale := self.protocol.definition.safety.sickness) is None:
            return
        if self.progress.between_blocks():
            index = self.progress.queue[0]
            self._enter(Situation("sickness", index, _WELL, {}))
            item = Likert(
                id="sickness", prompt=scale.prompt, points=scale.points, labels=[*scale.labels]
            )
            self._record("sickness", step=index, value=self.stage.ask(item, timed=False).value)
        if (self.progress.last_rating or 0) >= scale.stop_at:
            raise Stopped("sickness")

    def _trial(self, index: int, trial: Trial) -> None:
        part, levels = self.protocol.parts[trial.part], self.progress.levels(trial)
        task, recipes = self.study.task(trial, levels), self.study.recipes(trial, levels)
        self._enter(self._situation(index, trial, levels), trial)
        which = {"step": index, "part": trial.part, "block": trial.block, "trial": trial.trial}
        which["attempt"] = self.progress.attempts[index] + 1
        self._record("trial_started", **which)

        def keep(item: AnyItem, answer: Answer) -> None:
            self._record("item", **which, item=item.id, type=item.type, value=answer.value)

        def account() -> dict[str, Any]:
            name = f"{index:05d}-{which['attempt']}"
            return self.stage.trial_record(
                lambda n, columns: self.journal.write_frames(f"{name}-{n}", columns)
            )

        try:
            self.stage.on_answer = keep
            try:
                result = task.run(self.stage, recipes)
            except Voided as interruption:
                self.stage.recover(interruption.reason)
                self._void(which, interruption.reason, account())
                result = None
        except BaseException as error:
            with suppress(Exception):  # A resumed session voids the attempt if this cannot.
                self._void(
                    which, "stopped" if isinstance(error, Stopped) else "interrupted", account()
                )
            raise
        finally:
            self.stage.on_answer = None
        if result is None:
            self.stage.tell(self.strings.voided, self.strings.paused)
            return
        self._record(
            "trial",
            **which,
            task=task.kind,
            practice=trial.practice,
            order=len(self.progress.shown[trial.part]) + 1,
            exposure=self.progress.exposure(trial),
            seed=trial.seed,
            levels=levels,
            result=self.study.checked_result(task, result),
            **account(),
        )
        if part.practice and result.get("correct") is not None:
            verdict = (
                self.strings.feedback_right if result["correct"] else self.strings.feedback_wrong
            )
            self.stage.tell(task.feedback(self.strings), verdict)
        elif part.practice:
            self.stage.tell(self.strings.feedback_none)
        if self.stage.wants_rest() and self.progress.queue:
            self._record("rest", step=index)
            self.stage.rest(self.strings.break_text)

    def _situation(self, index: int, trial: Trial, levels: Levels) -> Situation:
        part, known, above = self.protocol.parts[trial.part], trial.groups | levels, None
        if part.adaptive and (staircase := part.factors[part.adaptive].staircase):
            threshold = part.simulate.at(known).threshold
            if threshold is not None:
                level = float(levels[part.adaptive] or 0)
                above = position(staircase, level) - position(staircase, threshold)
        return Situation(trial.part, index, part.simulate, known, above)

    def _void(self, which: Mapping[str, Any], reason: str, account: dict[str, Any]) -> None:
        action = self.protocol.parts[which["part"]].on_void
        if reason == "restarted" or (action == "requeue" and reason in ("stopped", "interrupted")):
            action = "repeat_now"
        seen = bool(account["presentations"]) or reason == "interrupted"
        self._record("void", **which, reason=reason, action=action, seen=seen, **account)

    def _interlude(self, index: int, interlude: Interlude) -> None:
        step = interlude.step
        self._enter(Situation("flow", index, _WELL, self.groups))
        if isinstance(step, Questionnaire):
            self._questionnaire(index, step, interlude.part)
        else:
            shown = self.progress.shown[interlude.part or ""]
            step = fill_in(step, self._variables(interlude.part, shown[-1] if shown else None))
        if isinstance(step, Consent):
            given = self.stage.consent(step.consent, step.title or self.strings.consent_title)
            self._record("consent", step=index, given=given)
            if not given:
                raise Stopped("refused")
            self._consents_left -= 1
            self._take_slot()
            return
        if isinstance(step, Instructions):
            self.stage.tell(step.instructions, step.title)
        elif isinstance(step, Break):
            self.stage.rest(step.break_ or self.strings.break_text, step.min_s)
        elif isinstance(step, Reveal):
            self.stage.tell("\n".join([step.reveal, "", *self._revealed(step)]), step.title)
        self._record("step", step=index, type=type(step).__name__.lower())

    def _variables(self, part: str | None, shown: Mapping[str, Any] | None) -> dict[str, Any]:
        if part is None:
            return dict(self.groups)
        crossing = self.protocol.crossings[part]
        shown = shown or {"order": 0, "block": 1, "levels": crossing.crossed[0]}
        numbers = {"run": shown["order"], "block": shown["block"]}
        return numbers | crossing.variables(self.groups | shown["levels"])

    def _revealed(self, step: Reveal) -> list[str]:
        lines = []
        for shown in self.progress.shown[step.of_part]:
            level = text_of((self.groups | shown["levels"])[step.factor])
            told = {"run": shown["order"], "level": step.labels.get(level, level)}
            lines.append(f"- {substitute(self.strings.reveal_line, told)}")
        return lines

    def _questionnaire(self, index: int, step: Questionnaire, inside: str | None) -> None:
        part = step.each or inside
        trials: list[Any] = [None]
        if part:
            trials = self.progress.shown[part][0 if step.each else -1 :]
        for shown in trials:
            known = self.groups | (shown["levels"] if shown else {})
            if not matches(known, step.where):
                continue
            about = {"of_part": part, **shown} if shown else {}
            filled = fill_in(step, self._variables(part, shown))
            self._enter(
                Situation(step.questionnaire, (index, about.get("order")), step.simulate, known)
            )
            for item in filled.items:
                if (index, about.get("order"), item.id) in self.progress.answered:
                    continue
                answer = self.stage.ask(item, title=filled.title, timed=False)
                right = score(item, answer.value)
                self._record(
                    "answer",
                    step=index,
                    questionnaire=step.questionnaire,
                    item=item.id,
                    type=item.type,
                    value=answer.value,
                    rt_s=answer.rt_s,
                    **({} if right is None else {"correct": right}),
                    **about,
                )
