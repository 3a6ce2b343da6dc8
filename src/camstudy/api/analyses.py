"""One analysis of a table, and the whole report of a data folder."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from camstudy.analysis.contract import ANALYSES, Analysis, listed
from camstudy.analysis.display import level_text
from camstudy.analysis.plan import read_plan
from camstudy.analysis.report.job import ReportJob
from camstudy.analysis.results import Result
from camstudy.analysis.table_columns import long_form
from camstudy.analysis.table_input import TableOptions, analyse_table, table_of
from camstudy.api._common import RANDOM, check_choice, python_warning
from camstudy.core.errors import raise_all
from camstudy.core.params import Files, validate
from camstudy.core.progress import Progress, quietly
from camstudy.core.tables.writer import plain
from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.storage.sessions import KINDS, Kind
from camstudy.study.plugins import plugins_loaded

_ORDERED = ("by", "within", "between", "item", "first", "second")


def stats(
    kind: str,
    table: Any,
    *,
    subject: str = "participant",
    plugins: Iterable[str | Path] = (),
    warn: Callable[[str], None] = python_warning,
    **parameters: Any,
) -> Result:
    """Run one analysis on a table with a row for each observation.

    Parameters
    ----------
    kind
        The analysis, such as ``"pairwise"``. ``camstudy stats`` lists them.
    table
        A pandas DataFrame, or the path of a CSV, TSV, JSON or .xlsx file. A categorical column
        keeps its order of levels.
    subject
        The column that names the participant; or ``"row"`` if each row is a person, or
        ``"file"`` if all rows are one person's.
    plugins
        Python files to run, for the analyses that they define.
    warn
        Called with each warning about the table. By default, they are Python warnings.
    **parameters
        The kind's parameters, as in a protocol's ``analysis``. ``part`` keeps one part's rows.
        Also how to read the table, as in ``camstudy stats``: ``sheet``, ``decimal``, ``encoding``,
        ``keep_summaries``, ``labels``, ``choices`` and ``missing``.

    Examples
    --------
    >>> import camstudy, pandas
    >>> table = pandas.DataFrame(
    ...     {"participant": list("aabbcc"), "camera": ["x", "y"] * 3, "score": [5, 3, 6, 2, 7, 4]}
    ... )
    >>> result = camstudy.stats("pairwise", table, value="score", within="camera")
    >>> round(result.tables[0].rows[0]["p"], 3)
    0.035
    """
    with plugins_loaded(Files().add(str(name)) for name in plugins):
        cls, parameters = ANALYSES.get(kind), _built_in_types(parameters)
        given = {x: parameters.pop(x) for x in TableOptions.names(cls) if x in parameters}
        options = validate(TableOptions, given)
        parameters, read = long_form(cls, parameters, table_of(table, subject, options))
        params: Any = validate(cls.Params, parameters)
        if part := getattr(params, "part", None):
            params = params.model_copy(update={"where": params.where | {"part": listed(part)}})
        analysis = cls(params) if isinstance(table, str | Path) else _for_frame(cls(params), table)
        return analyse_table(analysis, read, subject, options, warn)


def _built_in_types(value: Any) -> Any:
    """Turn NumPy's and pandas' arrays and numbers, and ranges, into lists and plain numbers."""
    if isinstance(value, dict):
        return {key: _built_in_types(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return list(map(_built_in_types, value))
    return value.tolist() if hasattr(value, "tolist") else value


def _for_frame(analysis: Analysis, frame: Any) -> Analysis:
    """Give an analysis what a DataFrame knows: its categories' order, and its random factors."""
    params: Any = analysis.params
    orders = {
        name: tuple(level_text(plain(x)) for x in frame[name].dropna().sort_values().unique())
        for keys, name in analysis.columns().items()
        if keys[0] in _ORDERED and name in frame and frame[name].dtype == "category"
    }
    if orders and hasattr(params, "levels"):
        analysis = type(analysis)(params.model_copy(update={"levels": orders | params.levels}))
    parts = getattr(params, "where", {}).get("part") or set(frame.get("part", ()))
    marked = (x for part, own in frame.attrs.get(RANDOM, {}).items() if part in parts for x in own)
    analysis.marked_random = tuple(name for name in dict.fromkeys(marked) if name in frame)
    return analysis


def analyze(
    data: str | Path,
    out: str | Path,
    *,
    kind: Kind | None = None,
    plan: str | Path | None = None,
    with_excluded: bool = False,
    trust_plugins: bool = False,
    warn: Callable[[str], None] = python_warning,
    progress: Progress = quietly,
) -> Path:
    """Write the report of a data folder, with its tables and figures, and return the report's path.

    If an analysis cannot be run, everything else is written before its ``UserError`` is raised.

    Parameters
    ----------
    data, out
        A data folder or an export, and the folder for the results.
    kind
        ``"real"``, ``"pilot"`` or ``"simulated"``. By default, the first of these that it holds.
    plan
        A YAML file of further analyses, which are labelled exploratory.
    with_excluded
        Also run the plan with the excluded participants put back.
    trust_plugins
        Run the Python files that are stored with the records.
    warn, progress
        As for ``open_study``.

    Examples
    --------
    >>> import camstudy
    >>> camstudy.open_study("locomotion-mode").simulate(participants=1, data="data")
    1
    >>> camstudy.analyze("data", out="results").as_posix()
    'results/report.html'
    """
    check_choice("kind", kind, KINDS)
    exploratory, plugins = read_plan(Path(plan)) if plan else ([], [])
    job = ReportJob(DataFolder.open(Path(data)), kind)
    if trust_plugins:
        job.version.verify()
        plugins = [*job.protocol.definition.plugins, *plugins]
    with plugins_loaded(plugins):
        outcome = job.write(Path(out), exploratory, with_excluded, progress)
    for text in outcome.warnings:
        warn(text)
    if outcome.errors:
        warn(f"{outcome.report} was written without the analyses below")
    raise_all(outcome.errors)
    return outcome.report
