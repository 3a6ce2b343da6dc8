"""Trial-level logistic regression."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from pydantic import Field

from camstudy.analysis.contract import Analysis, Column, Columns, StandIn
from camstudy.analysis.data import Data
from camstudy.analysis.display import alpha_text, number, outcome, sentence, term_list
from camstudy.analysis.figures.estimates import Estimate, estimates_figure
from camstudy.analysis.kinds._common.families import Tests, for_each
from camstudy.analysis.kinds._common.parameters import Alpha, ByParams, Correction, Trials, Within
from camstudy.analysis.kinds._common.summaries import check_groups
from camstudy.analysis.methods.anova import contrasts, crossed, terms
from camstudy.analysis.methods.binary import Link, NoFit
from camstudy.analysis.methods.gee import (
    LIMIT_TRIALS_EACH,
    Correlation,
    Errors,
    GeeFit,
    fit_gee,
    wald,
)
from camstudy.analysis.methods.means import t_margin
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Floats, Keys, numbered
from camstudy.analysis.tables import Row, Table, keyed

INTERCEPT = "(Intercept)"
LIMIT_COEFFICIENTS = 100
_ENOUGH_FOR_ROBUST = 40


class GeeParams(ByParams):
    value: Column = Field("correct", description="The response: 0 or 1.")
    trials: Trials = None
    within: Within = ()
    between: Columns = Field((), description="Factors that divide participants into groups.")
    level: Columns = Field((), description="Numeric predictors, each given a slope.")
    interactions: bool = Field(False, description="Include every interaction of the predictors.")
    link: Link = Field("logit", description="The link function.")
    correlation: Correlation = Field("exchangeable", description="The working correlation.")
    errors: Errors = Field(
        "bias_reduced",
        description="`bias_reduced` suits few participants (Mancl and DeRouen, with t and F "
        "tests); `robust` is R's geepack (the plain sandwich, with z and χ² tests).",
    )
    correction: Correction = Field("bonferroni", description="Among one term's coefficients.")
    alpha: Alpha = 0.05


class _Model(NamedTuple):
    fit: GeeFit
    names: list[tuple[str, str]]
    """Each coefficient's term and own name."""
    to_effects: Floats
    """Turns the coefficients into those of sum-to-zero contrasts, for type III tests."""
    units: Floats
    size: Row


class Gee(Analysis):
    """Trial-level logistic regression that allows for participants (a GEE).

    A factor's coefficients compare each level with its first.
    """

    kind = "gee"
    Params = GeeParams
    params: GeeParams

    def describe(self) -> str:
        params = self.params
        predictors = (*params.level, *params.between, *params.within)
        crossed = ", with all interactions," * (params.interactions and len(predictors) > 1)
        errors = "robust standard errors"
        if params.errors == "bias_reduced":
            errors = "bias-reduced standard errors (Mancl & DeRouen, 2001)"
        return (
            f"We regressed {outcome(params.value)} on {term_list(predictors) or 'an intercept'}"
            f"{crossed}{for_each(params.by)} by generalised estimating equations "
            "(Liang & Zeger, 1986). The "
            f"model had a {params.link} link, participants as clusters, an {params.correlation} "
            f"working correlation and {errors}. Each term had a Wald test at "
            f"{alpha_text(params.alpha)}."
        )

    def stand_in(self) -> StandIn:
        return StandIn("a GEE", "mixed", {"model": "logistic"})

    def _name(self) -> str:
        params = self.params
        errors = params.errors.replace("_", "-")
        return (
            f"GEE ({params.link} link, {params.correlation} working correlation, {errors} errors)"
        )

    def run(self, data: Data) -> Result:
        params = self.params
        whole, each = Tests(data, alpha=params.alpha), Tests(data, params.correction, params.alpha)
        result, fits = Result(title="Trial-level regression"), []
        estimates: dict[str, list[Estimate]] = {}
        intercepts = []
        for keys, part in data.complete([*params.within, *params.between]).split(params.by):
            try:
                model = self._fit(part)
            except NoFit as reason:
                result.statements.append(sentence(data.name(keys), f"no GEE, since {reason}"))
                continue
            fits.append(keyed(keys, model.size | {"working_correlation": model.fit.correlation}))
            rows = self._test(data, keys, model, whole, each)
            intercepts.append(keyed(keys, rows[0]))
            slopes = [
                Estimate(r["coefficient"], r["estimate"], r["ci_low"], r["ci_high"]) for r in rows
            ]
            estimates[data.name(keys)] = slopes[1:]
        if not fits:
            return result
        headings = {"f": "F", "statistic": "z" if params.errors == "robust" else "t"}
        unused = ("f", "df2", "df") if params.errors == "robust" else ("chi2",)
        common = {"test": f"Wald tests in a {self._name()}", "headings": headings}
        of_terms = whole.result(
            "terms", self._wording, title="Terms (type III)", hidden=unused, **common
        )
        hidden: tuple[str, ...] = (*unused, "term", "chi2")
        if params.link != "logit":
            hidden += ("odds_ratio",)
        of_slopes = each.result(
            "coefficients", None, title="Coefficients", tail="two-sided", hidden=hidden, **common
        )
        first = Table(
            "intercept", intercepts, "Intercept", hidden=(*hidden, "coefficient"), headings=headings
        )
        result.tables = [
            *of_terms.tables,
            *of_slopes.tables,
            first,
            Table("fits", fits, "The data fitted"),
        ]
        result.sentences = of_terms.sentences
        result.statements += of_terms.statements + of_slopes.statements
        if params.errors == "robust" and min(f["participants"] for f in fits) < _ENOUGH_FOR_ROBUST:
            result.statements.append(
                f"With fewer than {_ENOUGH_FOR_ROBUST} participants, robust errors are too small. "
                "`errors: bias_reduced` corrects them."
            )
        caption = "Coefficients with 95% intervals. A level is compared with its factor's first."
        label = f"Estimate ({'log odds' if params.link == 'logit' else 'probit'})"
        result.figures = estimates_figure("coefficients", caption, estimates, label)
        return result

    def _fit(self, data: Data) -> _Model:
        params = self.params
        usable = data.counts(params.value, params.trials)[1] > 0
        for column in params.level:
            usable &= ~np.isnan(data.numbers(column))
        data = data.take(usable)
        successes, trials = data.counts(params.value, params.trials)
        if not len(data):
            raise NoFit("no row has every column")
        if trials.max() > LIMIT_TRIALS_EACH:
            raise NoFit(f"a participant has more than the limit of {LIMIT_TRIALS_EACH:,} trials")
        for factor in params.between:
            check_groups(data.scores(trials, [factor]), factor)
        names, treatment, effects = self._design(data)
        rows = np.repeat(np.arange(len(data)), trials.astype(int))
        nth = np.arange(len(rows)) - (np.cumsum(trials) - trials)[rows]
        people = numbered(data.codes(data.subject))[rows]
        outcomes = (nth < successes[rows]).astype(float)
        fit = fit_gee(
            treatment[rows], outcomes, people, params.link, params.correlation, params.errors
        )
        size = {"participants": int(people.max()) + 1, "trials": len(rows)}
        to_effects = np.linalg.lstsq(effects, treatment, rcond=None)[0].astype(float)
        return _Model(fit, names, to_effects, 1 / np.abs(treatment).max(axis=0), size)

    def _design(self, data: Data) -> tuple[list[tuple[str, str]], Floats, Floats]:
        """The coefficients' names, and the design in treatment coding and in centred coding."""
        params = self.params
        names = {column: [column] for column in params.level}
        plain = {column: data.numbers(column)[:, None] for column in params.level}
        centred = {column: x - x.mean() for column, x in plain.items()}
        for factor in (*params.between, *params.within):
            levels = data.levels(factor)
            if not 1 < len(levels) <= LIMIT_COEFFICIENTS:
                many = f"{len(levels)} levels (give a numeric predictor as `level`)"
                raise NoFit(f"{factor} has {many if len(levels) > 1 else 'only one level'}")
            codes = numbered(data.codes(factor))
            names[factor] = [f"{factor} = {level}" for level in levels[1:]]
            plain[factor], centred[factor] = (
                np.eye(len(levels))[codes, 1:],
                contrasts(len(levels))[codes],
            )
        if (
            params.interactions
            and math.prod(len(x) + 1 for x in names.values()) > LIMIT_COEFFICIENTS
        ):
            raise NoFit(f"it would have more than the limit of {LIMIT_COEFFICIENTS} coefficients")
        model = list(terms(list(names))) if params.interactions else [(), *((x,) for x in names)]
        labels = [
            (" × ".join(term) or INTERCEPT, " × ".join(parts) or INTERCEPT)
            for term in model
            for parts in itertools.product(*(names[column] for column in term))
        ]
        treatment, effects = (
            np.hstack([crossed([blocks[column] for column in term], len(data)) for term in model])
            for blocks in (plain, centred)
        )
        return labels, treatment, effects

    def _test(self, data: Data, keys: Keys, model: _Model, whole: Tests, each: Tests) -> list[Row]:
        fit, context = model.fit, data.name(keys)
        for term in list(dict.fromkeys(term for term, _ in model.names))[1:]:
            own = model.to_effects[[name == term for name, _ in model.names]]
            whole.add(keys, {"term": term} | wald(fit, own, model.units), "", context, term)
        rows = []
        for i, (term, name) in enumerate(model.names):
            test = wald(fit, np.eye(len(model.names))[[i]], model.units)
            estimate = fit.estimates[i]
            row: Row = {"term": term, "coefficient": name, "estimate": estimate}
            row |= dict.fromkeys(("se", "ci_low", "ci_high", "odds_ratio", "statistic", "df"))
            if test["p"] is not None:
                se = math.sqrt(fit.covariance[i, i])
                margin = t_margin(se, fit.df or math.inf)
                row |= {"se": se, "ci_low": estimate - margin, "ci_high": estimate + margin}
                row |= {"statistic": estimate / se, "df": fit.df}
            if self.params.link == "logit" and estimate < 700:
                row["odds_ratio"] = math.exp(estimate)
            rows.append(row | {column: test[column] for column in ("chi2", "p", "note")})
            if i:
                each.add(
                    keys,
                    rows[-1],
                    ", ".join(filter(None, [context, f"coefficients of {term}"])),
                    context,
                    name,
                )
        return rows

    def _wording(self, row: Row, p: str) -> str:
        test = f"Wald χ²({row['df1']}) = {number(row['chi2'], 2)}"
        if row["f"] is not None:
            test = f"F({row['df1']}, {row['df2']}) = {number(row['f'], 2)}"
        verdict = "significant" if row["significant"] else "not significant"
        return f"the effect of {row['term']} was {verdict}, {test}, {p}"
