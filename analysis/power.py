"""How often each planned test is significant over many simulated studies."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from camstudy.analysis.canvas import COLOURS, FAINT, MARKERS, WIDTH_IN, wrapped
from camstudy.analysis.dataset import Dataset
from camstudy.analysis.plan import PlannedAnalysis
from camstudy.analysis.results import Figure, Result, row_name
from camstudy.analysis.tables import Row, Table

ANY_TEST = "any test of the family"
CONVENTION = 0.8
"""The power that is usually asked for."""

_SPREADS = ("effect_spread", "item_spread")
_LINES_DRAWN = 12
_FAMILIES_DRAWN = 24


class Test(NamedTuple):
    """One test of a plan, or with the name ``ANY_TEST`` its whole family."""

    number: int
    analysis: str
    family: str
    name: str
    alpha: float
    correction: str


@dataclass
class Tally:
    """Counts over simulated studies, by test and sample size."""

    studies: int = 0
    significant: Counter[tuple[Test, int]] = field(default_factory=Counter)
    possible: Counter[tuple[Test, int]] = field(default_factory=Counter)
    """The studies whose data allowed the test."""
    assumed: dict[int, dict[str, float]] = field(default_factory=dict)
    """By analysis: the spreads that were assumed, since the protocol declares none."""

    def add_study(
        self, plan: dict[int, PlannedAnalysis], dataset: Dataset, sizes: Sequence[int]
    ) -> None:
        """Run the numbered analyses on the first so many participants, for each size."""
        self.studies += 1
        for number, planned in plan.items():
            for size in sizes:
                for test, p in p_values(number, planned.run(dataset, first=size)):
                    self.possible[test, size] += p is not None
                    self.significant[test, size] += p is not None and p < test.alpha

    def add(self, other: "Tally") -> None:
        """Add the counts of further simulated studies to this tally."""
        self.studies += other.studies
        self.significant.update(other.significant)
        self.possible.update(other.possible)

    @property
    def tests(self) -> list[Test]:
        """Every test that was seen, in the plan's order."""
        return sorted(dict.fromkeys(test for test, _ in self.possible), key=lambda t: t.number)

    def rows(self, sizes: Sequence[int]) -> list[Row]:
        """Each test's share of significant studies at each size, with Wilson's 95% interval."""
        from statsmodels.stats.proportion import proportion_confint

        rows = []
        family_sizes = Counter((test.number, test.family) for test in self.tests)
        for test in self.tests:
            if test.name == ANY_TEST and family_sizes[test.number, test.family] == 2:
                continue  # A family of one.
            for size in sizes:
                count = self.significant[test, size]
                low, high = proportion_confint(count, self.studies, method="wilson")
                rows.append(
                    {"analysis": f"{test.number}. {test.analysis}", "family": test.family}
                    | {"test": test.name, "participants": size, "power": count / self.studies}
                    | {"ci_low": max(low, 0.0), "ci_high": min(high, 1.0), "alpha": test.alpha}
                    | {"studies": self.studies, "no_test": self.studies - self.possible[test, size]}
                    | self.assumed.get(test.number, {})
                )
        return rows


def named_tests(table: Table) -> list[tuple[str, Row]]:
    """Pair each row of a table of tests with a name made of the levels that identify it."""
    if not table.rows or "p_corrected" not in table.rows[0]:
        return []
    keys = [k for k in table.keys if k not in table.hidden or len({r[k] for r in table.rows}) > 1]
    return [(row_name(row, keys) or table.title or "the test", row) for row in table.rows]


def p_values(number: int, result: Result) -> Iterator[tuple[Test, float | None]]:
    """Each test's corrected p, and the smallest of each family's.

    Where two tables use one name for a family, the later one's is preceded by its table's name.
    """
    seen: set[str] = set()
    for table in result.tables:
        families: dict[str, dict[str, float | None]] = {}
        for name, row in named_tests(table):
            families.setdefault(row.get("family") or table.name, {})[name] = row["p_corrected"]
        for own, tests in families.items():
            family = f"{table.name}: {own}" if own in seen else own
            seen.add(family)
            tests[ANY_TEST] = min((p for p in tests.values() if p is not None), default=None)
            for name, p in tests.items():
                yield Test(number, result.title, family, name, table.alpha, table.correction), p


def power_result(
    tallies: Sequence[Tally], sizes: Sequence[int], planned: int, null: bool
) -> Result:
    """Build the power table and figure, from a tally for each set of assumed spreads.

    ``planned`` is the protocol's own sample size.
    """
    rows = [row for tally in tallies for row in tally.rows(sizes)]
    tests = dict.fromkeys((row["analysis"], row["family"], row["test"]) for row in rows)
    places = {test: i for i, test in enumerate(tests)}
    rows.sort(key=lambda row: places[row["analysis"], row["family"], row["test"]])
    what = "False-positive rate" if null else "Power"
    source = "observers who guess" if null else "the effects that the protocol declares"
    note = (
        f"The share of {tallies[0].studies:,} simulated studies in which the corrected p was below "
        f"alpha, given {source}, with 95% Monte Carlo intervals. A study whose data allow no "
        "test, such as one at ceiling, counts as not significant."
    )
    if tallies[1:]:
        note += " Where it declares no spread of an effect, those shown were assumed."
    table = Table("power", rows, f"{what} by sample size", notes=[note], simulated=True)
    table.hidden, table.headings = ("alpha", "studies"), {"power": what}
    figure = Figure("power", note, partial(_draw, table.rows, planned, what, null), simulated=True)
    return Result([table], figures=[figure], title=table.title, simulated=True)


def assumption(row: Row) -> str:
    """The spreads that a row of the power table assumes, as in ``effect_spread 0.3``."""
    values = {key: row.get(key) for key in _SPREADS}
    return ", ".join(f"{key} {x:g}" for key, x in values.items() if x is not None and x >= 0)


def _draw(rows: list[Row], planned: int, what: str, null: bool, figure: Any) -> None:
    families: dict[tuple[str, str], dict[str, list[Row]]] = {}
    tests = Counter(key[:2] for key in {(x["analysis"], x["family"], x["test"]) for x in rows})
    for row in rows:
        analysis, name = row["analysis"], row["test"]
        # One test's spreads share a panel. A larger family has a panel for each.
        if (assumed := assumption(row)) and tests[analysis, row["family"]] == 1:
            name += f" ({assumed})"
        elif assumed:
            analysis += f" ({assumed})"
        families.setdefault((analysis, row["family"]), {}).setdefault(name, []).append(row)
    per_analysis = Counter(analysis for analysis, _ in families)
    panels: dict[str, dict[str, list[Row]]] = {}
    for (analysis, family), lines in families.items():
        # Uncorrected tests are families of one, and share a panel.
        alone = per_analysis[analysis] == 1 or len(lines) == 1
        panels.setdefault(analysis if alone else f"{analysis}: {family}", {}).update(lines)
    drawn = list(panels.items())[:_FAMILIES_DRAWN]
    figure.set_size_inches(WIDTH_IN + 1, 2.2 * len(drawn) + 0.3)
    grid = figure.subplots(len(drawn), squeeze=False)[:, 0]
    for axes, (title, lines) in zip(grid, drawn, strict=True):
        _draw_panel(axes, lines, planned, null)
        more = f" (the first {_LINES_DRAWN})" if len(lines) > _LINES_DRAWN else ""
        axes.set_title(wrapped(title + more, 80, 2), loc="left")
        axes.set_ylabel(what)
    level = "alpha" if null else f"a power of {CONVENTION}"
    key = f"Dotted: the planned size, and {level}. Bands: 95% Monte Carlo intervals."
    grid[-1].set_xlabel(f"Participants\n{key}")
    if len(panels) > len(drawn):
        figure.suptitle(f"The first {len(drawn)} of {len(panels)} families; the table has all")


def _draw_panel(axes: Any, lines: dict[str, list[Row]], planned: int, null: bool) -> None:
    for i, (name, rows) in enumerate(list(lines.items())[:_LINES_DRAWN]):
        sizes, power, low, high = (
            [row[key] for row in rows] for key in ("participants", "power", "ci_low", "ci_high")
        )
        look = {"color": COLOURS[i % 6], "marker": MARKERS[i % len(MARKERS)], "ms": 3.5, "lw": 1.2}
        if name == ANY_TEST:
            look |= {"color": "black", "linestyle": "--", "marker": "."}
        axes.plot(sizes, power, label=wrapped(name, 38, 2), clip_on=False, **look)
        axes.vlines(sizes, low, high, color=look["color"], lw=0.8)
        axes.fill_between(sizes, low, high, color=look["color"], alpha=0.1, lw=0)
    axes.axhline(rows[0]["alpha"] if null else CONVENTION, color=FAINT, lw=0.8, ls=":")
    if sizes[0] <= planned <= sizes[-1]:
        axes.axvline(planned, color=FAINT, lw=0.8, ls=":")
    axes.set_ylim(0, None if null else 1.03)
    axes.set_xticks(sizes)
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1.04), fontsize=7.5, labelspacing=0.3)
