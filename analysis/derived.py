"""Tables made from others: several parts joined, or the scores that an analysis gave."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from camstudy.analysis.data import Data
from camstudy.analysis.display import level_text
from camstudy.analysis.tables import LeftOut, Row, Table
from camstudy.protocols.sickness import NOT_REACHED, STOPPED_EARLY

PART = "part"


def joined_data(tables: Mapping[str, Data]) -> Data:
    """Stack whole tables. The column ``part`` says which each row came from."""
    import pandas as pd

    frames = [data.frame.assign(**{PART: name}) for name, data in tables.items()]
    rows = [row for frame in frames for row in frame.to_dict("records")]
    frame = pd.DataFrame(rows, columns=list(dict.fromkeys(x for one in frames for x in one)))
    sources = [(data, label) for data in tables.values() for label in data.frame.index]
    every = list(tables.values())
    levels: dict[str, list[str]] = {}
    for data in every:
        for column, order in data.declared_levels.items():
            levels.setdefault(column, []).extend(order)

    def details(label: Hashable) -> list[dict[str, Any]]:
        data, own = sources[int(str(label))]
        return data.details(own)

    def read_frames(label: Hashable, presentation: int, wanted: Sequence[str] | None) -> Any:
        data, own = sources[int(str(label))]
        return data.frames(own, presentation, wanted)

    return Data(
        frame,
        levels=levels | {PART: list(tables)},
        labels={column: x for data in every for column, x in data.labels.items()},
        items={column: x for data in every for column, x in data.items.items()},
        random=dict.fromkeys(column for data in every for column in data.random),
        left_out=dict.fromkeys(
            x if all(x in other.left_out for other in every) else _of_part(x, name)
            for name, data in tables.items()
            for x in data.left_out
        ),
        details=details,
        frames=read_frames,
        simulated=every[0].simulated,
        quick=every[0].quick,
    )


def _of_part(one: LeftOut, name: str) -> LeftOut:
    return LeftOut(one.participant, f"{one.reason} ({name})", one.rows)


def unscored_stoppers(source: Data, scores: Table) -> list[Row]:
    """A row without values for each cell in which somebody who stopped early has no score."""
    if not source.has(STOPPED_EARLY):
        return []
    names = [source.subject, *(x for x in scores.keys if x != source.subject and source.has(x))]
    scored = {tuple(level_text(row[x]) for x in names) for row in scores.rows}
    known = {levels[1:] for levels in scored}
    stopped = source.take(source.numbers(STOPPED_EARLY) == 1)
    cells = stopped.complete(names).frame[names].drop_duplicates().to_numpy(object)
    return [
        {**dict(zip(names, levels, strict=True)), NOT_REACHED: 1}
        for levels in (tuple(map(level_text, cell)) for cell in cells)
        if levels not in scored and levels[1:] in known
    ]


def scores_data(
    source: Data, scores: Table, columns: Sequence[str], own: Sequence[str], unscored: list[Row]
) -> Data:
    """An analysis's table of scores as data. ``own`` are the source's columns about the person."""
    import pandas as pd

    marks = [NOT_REACHED] if unscored else []
    frame = pd.DataFrame([*scores.rows, *unscored], columns=[source.subject, *columns, *marks])
    people = source.frame.drop_duplicates(source.subject)
    for column in own:
        if source.has(column) and column not in frame:
            known = dict(zip(map(level_text, people[source.subject]), people[column], strict=True))
            frame[column] = [known[name] for name in frame[source.subject]]
    return Data(
        frame,
        levels={x: source.order(x) for x in source.declared_levels if source.has(x)},
        labels=source.labels,
        random=[column for column in source.random if column in frame],
        left_out=scores.left_out,
        simulated=source.simulated,
        quick=source.quick,
    )
