"""Sessions as tables: one for each part and each questionnaire."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from camstudy.analysis.data import Data, Item
from camstudy.analysis.later_events import LaterEvents
from camstudy.analysis.meanings import Meanings, meanings_of, personal_columns, table_names
from camstudy.analysis.stoppers import not_reached, stopped_early, with_last_trial
from camstudy.analysis.tables import LeftOut, Row, keyed
from camstudy.analysis.tabulation import (
    ANSWER_PLACE,
    ANSWER_VALUES,
    ORIGIN,
    TRIAL_PLACE,
    TRIAL_TIMING,
    WHO,
    Event,
    analysed_trials,
    answer_rows,
    questionnaire_rows,
    ratings_after,
    stopped_sick,
    trial_rows,
)
from camstudy.core.errors import UserError
from camstudy.core.progress import Progress, quietly
from camstudy.participants.journals.events import VoidEvent
from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.storage.sessions import Kind, Session
from camstudy.protocols.items import AnyItem, Likert, Text, item_columns, ticks_several
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.sickness import (
    NOT_REACHED,
    RATING,
    STOPPED,
    STOPPED_EARLY,
    keeps_stoppers,
    sickness_columns,
)

HASH_DIGITS = 12
STAGE = "stage"

Sheet = tuple[list[str], list[list[Any]]]
"""A header and its rows."""


class Dataset:
    """The rows of sessions of one kind. Add the sessions in slot order, then ask for tables.

    ``earlier`` holds the other versions of the protocol that some of the sessions ran.
    """

    def __init__(
        self, protocol: Protocol, kind: Kind, earlier: Sequence[Protocol] = (), quick: bool = False
    ) -> None:
        self.protocol = protocol
        self.kind = kind
        self.participants: list[str] = []
        self.left_out: list[LeftOut] = []
        """The people who took part but are left out of the tables. Every table names them."""
        self.voids: Counter[str] = Counter()
        """Voided attempts, by their reason."""
        self.key_sources: Counter[str] = Counter()
        """Counts of key presses in the analysed trials, by the source of their timestamps."""
        self._versions = [protocol, *earlier]
        self.rows: dict[str, list[Row]] = {n: [] for p in self._versions for n in table_names(p)}
        self._quick = quick
        self._origin: tuple[str, ...] = ORIGIN
        self._trials: list[Row] = []
        self._answers: list[Row] = []
        self._dropped: dict[str, list[LeftOut]] = {}
        self._not_reached: dict[str, list[Row]] = {}
        """By table: rows without values, for what people stopped before. No file holds them."""
        self._later_events = LaterEvents()
        self._data: dict[str, Data] = {}
        self._sessions: dict[str, Session] = {}
        self._frames_by_camera: dict[tuple[str, str], tuple[str, str]] = {}
        """By part and camera: a participant, and one of their frames files."""
        self._loaders: dict[str, Callable[[], Iterable[Event]]] = {}
        # Analyses go through the rows in order, so one person's records at a time are enough.
        self._recorded = lru_cache(maxsize=1)(self._read_trials)

    @property
    def names(self) -> list[str]:
        """The names of the tables: one for each part and each questionnaire."""
        return list(self.rows)

    def add_session(self, session: Session) -> None:
        """Add a recorded session. Its frames and details stay on disk until they are needed."""
        who = {name: getattr(session, name) for name in WHO} | session.groups
        who["protocol_version"] = session.protocol[:HASH_DIGITS]
        self._sessions[session.participant] = session
        try:
            self.add(who, partial(self._later_events.rescored, session))
        except (KeyError, TypeError, AttributeError) as error:
            raise UserError(
                f"a trial or an answer in this session's journal is damaged ({error})",
                place=str(session.path),
                remedy="Put it back from a backup, or leave it out with `camstudy exclude`.",
            ) from None

    def add(self, who: Mapping[str, Any], load: Callable[[], Iterable[Event]]) -> None:
        """Add the events that ``load`` gives. ``who`` has the participant, slot and groups."""
        events, participant = self._counted(load), who["participant"]
        who = dict.fromkeys((*WHO, *ORIGIN)) | dict(who) | {"simulated": self.kind == "simulated"}
        self.participants.append(participant)
        self._loaders[participant] = load
        self._data.clear()
        sick = {STOPPED: stopped_sick(events), STOPPED_EARLY: int(self._stopped(events))}
        for name, row in not_reached(self.protocol, who, events) if sick[STOPPED_EARLY] else ():
            self._not_reached.setdefault(name, []).append(row | sick | {NOT_REACHED: 1})
        for row, rating in zip(trial_rows(events, who), ratings_after(events), strict=True):
            self._add_sickness(row["part"], [row], sick | {RATING: rating})
            self._trials.append(row)
            self.rows.setdefault(row["part"], []).append(row)
        self._answers += answer_rows(events, who)
        for name, rows in questionnaire_rows(events, who).items():
            self.rows.setdefault(name, []).extend(rows)
            self._score(name, rows)
            self._add_sickness(name, rows, sick)
        for trial in () if self._quick else analysed_trials(events):
            for shown in (one for one in trial.get("presentations", ()) if one.get("frames")):
                camera = trial["part"], repr(shown.get("camera"))
                self._frames_by_camera.setdefault(camera, (participant, shown["frames"]))
        keys = (key for trial in analysed_trials(events) for key in trial.get("keys", ()))
        self.key_sources.update(key["source"] for key in keys if key.get("source"))
        voids = [e for e in VoidEvent.among(events) if e["part"] in self.rows]
        self.voids.update(void["reason"] for void in voids)
        dropped = (void["part"] for void in voids if void.get("action") == "drop")
        for part, count in Counter(dropped).items():
            lost = LeftOut(participant, "voided trials that were not repeated", count)
            self._dropped.setdefault(part, []).append(lost)

    def _counted(self, load: Callable[[], Iterable[Event]]) -> list[Event]:
        events = list(load())
        return with_last_trial(self.protocol, events) if self._stopped(events) else events

    def _stopped(self, events: Sequence[Event]) -> bool:
        return stopped_early(events) and any(map(keeps_stoppers, self._versions))

    def tell_stages_apart(self) -> None:
        """Add the column ``stage`` if anybody took part online, unless the study has its own."""
        rows = [*self._answers, *(row for own in self.rows.values() for row in own)]
        if any(s.online for s in self._sessions.values()) and not any(STAGE in r for r in rows):
            self._origin = (STAGE, *ORIGIN)
            self._data.clear()
            for row in rows:
                row[STAGE] = self._sessions[row["participant"]].stage

    def parts_that_log(self, column: str) -> set[str]:
        """The parts in which some camera's frames have this column, by one file of each camera."""
        found: set[str] = set()
        for (part, _), (participant, name) in self._frames_by_camera.items():
            # An analysis that needs a lost or damaged file reports it.
            with suppress(UserError):
                if part not in found and column in self._sessions[participant].frames(
                    name, [column]
                ):
                    found.add(part)
        return found

    def _add_sickness(self, name: str, rows: list[Row], values: Row) -> None:
        for column in sickness_columns(self.protocol, name):
            for row in rows:
                row.setdefault(column, values[column])

    def _score(self, name: str, rows: list[Row]) -> None:
        """Add a questionnaire's scores to its rows and to the answers. The latest version wins."""
        versions = [x.questionnaires[name] for x in self._versions if name in x.questionnaires]
        scores = {x: (y, one.items) for one in versions[::-1] for x, y in one.scores.items()}
        answered = {x for one in versions for x in item_columns(one.items)} if scores else ()
        for row in rows if scores else ():
            about = {x: y for x, y in row.items() if x not in answered} | {"questionnaire": name}
            for column, (score, items) in scores.items():
                row[column] = score.of(row, items)
                answer = {"item": column, "type": "score", "value": row[column]}
                self._answers.append(keyed(about, dict.fromkeys(ANSWER_VALUES) | answer))

    def meanings(self, name: str) -> Meanings:
        """Return the levels, labels and items of a table's columns. The latest version wins."""
        found = Meanings()
        for version in reversed(self._versions):
            own = meanings_of(version, name)
            found.levels |= own.levels
            found.labels |= own.labels
            found.items |= own.items
            found.scores |= own.scores
            found.random = own.random if own.levels else found.random
        return found

    @property
    def free_text(self) -> dict[str, list[str]]:
        """By table: the columns that hold what participants typed."""
        return {
            name: [key for key, item in self.meanings(name).items.items() if isinstance(item, Text)]
            for name in self.names
        }

    def columns(self, name: str) -> list[str]:
        """List a table's columns, including those of questions that nobody answered."""
        meanings = self.meanings(name)
        declared = [*item_columns(list(meanings.items.values())), *meanings.scores]
        return self._ordered([name], self.rows[name], TRIAL_PLACE, declared)

    def trials(self) -> Sheet:
        """Every trial of every part, person by person in the order shown."""
        header = self._ordered(
            self.names, self._trials, TRIAL_PLACE, (*TRIAL_PLACE, "response", "rt_s")
        )
        return self._sheet(header, self._trials)

    def answers(self) -> Sheet:
        """Every answer to a questionnaire, one to a row."""
        first = ("questionnaire", *ANSWER_PLACE)
        header = self._ordered(self.names, self._answers, first, ("questionnaire", *ANSWER_VALUES))
        return self._sheet(header, self._answers)

    def _sheet(self, header: list[str], rows: list[Row]) -> Sheet:
        mark = {"pilot": True} if self.kind == "pilot" and "pilot" not in header else {}
        return [*header, *mark], [[*map(row.get, header), *mark.values()] for row in rows]

    def _ordered(
        self, names: list[str], rows: list[Row], place: Sequence[str], always: Iterable[str]
    ) -> list[str]:
        """Order columns: participant, place in the session, factors, results, timing and origin."""
        seen = dict.fromkeys(name for keys in dict.fromkeys(map(tuple, rows)) for name in keys)
        seen |= dict.fromkeys([*WHO, *always, *ORIGIN])
        factors = [
            column
            for version in self._versions
            for crossing in version.crossings.values()
            if crossing.part.part in names
            for column in crossing.columns
        ]
        first = [*WHO, *self.protocol.definition.groups, *place, *factors]
        last = [*TRIAL_TIMING, *self._origin]
        middle = [name for name in seen if name not in last]
        return [name for name in dict.fromkeys([*first, *middle, *last]) if name in seen]

    def data(self, name: str) -> Data:
        """Return one table as the ``Data`` object that analyses take."""
        if name not in self._data:
            self._data[name] = self._build(name)
        return self._data[name]

    def _build(self, name: str) -> Data:
        import pandas as pd

        unmet, meanings = self._not_reached.get(name, []), self.meanings(name)
        rows = self.rows[name] + unmet
        names = [*self.columns(name), *((STOPPED_EARLY, NOT_REACHED) if unmet else ())]
        names += list(meanings.levels.keys() & {column for row in unmet for column in row})
        columns = {column: [row.get(column) for row in rows] for column in names}
        items = {key: _item(item) for key, item in meanings.items.items()}
        first = next(iter(meanings.items.values()), None)
        if name in self.protocol.parts and ticks_several(first):
            items["response"] = _item(first)
            meanings.offer("response", first.options)
        for column, source in personal_columns(self.protocol, name).items():
            if column not in columns:
                answers = {row["participant"]: row.get(column) for row in self.rows[source]}
                columns[column] = [answers.get(one) for one in columns["participant"]]
                item = next((x for x in self.protocol.items(source) if x.id == column), None)
                meanings.offer(column, getattr(item, "options", None))
                if ticks_several(item):
                    items[column] = _item(item)
        present = set(columns["participant"])
        absent = [LeftOut(p, "no rows here") for p in self.participants if p not in present]

        def details(label: Hashable) -> list[dict[str, Any]]:
            row = rows[int(str(label))]
            trial = self._recorded(row["participant"]).get(
                (row.get("part") or row.get("of_part"), row.get("trial")), {}
            )
            return list(trial.get("presentations", ()))

        def frames(label: Hashable, presentation: int, wanted: Sequence[str] | None) -> Any:
            session = self._sessions.get(rows[int(str(label))]["participant"])
            if session is None:
                raise UserError("this analysis needs frames, and none were simulated")
            return session.frames(details(label)[presentation]["frames"], wanted)

        return Data(
            pd.DataFrame(columns),
            levels=meanings.levels,
            labels=meanings.labels,
            items=items,
            random=[column for column in meanings.random if column in columns],
            participants=self.participants,
            left_out=[*self.left_out, *absent, *self._dropped.get(name, ())],
            details=details,
            frames=frames,
            simulated=self.kind == "simulated",
            quick=self._quick,
        )

    def _read_trials(self, participant: str) -> dict[tuple[Any, Any], Event]:
        events = self._counted(self._loaders[participant])
        return {(e["part"], e["trial"]): e for e in analysed_trials(events)}


def _item(item: AnyItem) -> Item:
    if isinstance(item, Likert):
        return Item(item.prompt, item.points, tuple(item.labels), item.lowest)
    if ticks_several(item):
        return Item(item.prompt, ticks=tuple((x, f"{item.id}_{x}") for x in item.options))
    return Item(item.prompt)


def read_dataset(
    folder: DataFolder,
    sessions: Iterable[Session],
    kind: Kind,
    protocol: Protocol | None = None,
    progress: Progress = quietly,
) -> Dataset:
    """Read sessions into a ``Dataset``. ``protocol`` defaults to the version in force."""
    protocol = protocol or folder.current(kind).load()
    sessions = list(sessions)
    if stray := next((session for session in sessions if session.kind != kind), None):
        raise ValueError(f"{stray.participant} is a {stray.kind} session, and these are {kind}")
    run = (folder.version(hash).load() for hash in dict.fromkeys(s.protocol for s in sessions))
    dataset = Dataset(protocol, kind, [version for version in run if version is not protocol])
    for session in progress(sessions, "Reading sessions", len(sessions)):
        dataset.add_session(session)
    dataset.tell_stages_apart()
    return dataset
