"""The tables, sentences and figures of mixed models."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from camstudy.analysis.data import Data
from camstudy.analysis.display import degrees, joined, measure, number, sentence
from camstudy.analysis.figures.estimates import Estimate, estimates_figure
from camstudy.analysis.kinds._common.families import Tests, corrected_by, relation
from camstudy.analysis.kinds._common.mixed_input import holds_numbers
from camstudy.analysis.kinds._common.mixed_slopes import (
    add_slopes,
    difference_wording,
    size_text,
    slope_wording,
    statistic_text,
)
from camstudy.analysis.kinds._common.parameters import Correction
from camstudy.analysis.methods.binary import NoFit, cdf
from camstudy.analysis.methods.mixed.design import term_label
from camstudy.analysis.methods.mixed.formula import Formula, Term, Variable
from camstudy.analysis.methods.mixed.model import MixedModel
from camstudy.analysis.results import Figure, Result
from camstudy.analysis.scores import Keys
from camstudy.analysis.tables import Row, Table, keyed

LIMIT_CONTRASTS = 5_000
_FEW_LEVELS = 6
_ENOUGH_FOR_Z = 30
_TITLES = {
    "means": "Estimated marginal means",
    "coefficients": "Coefficients",
    "thresholds": "Thresholds",
    "variances": "Variance components",
    "fits": "The model fitted",
}


def model_name(model: str, link: str) -> str:
    """What to call a model in a sentence."""
    if model == "ordinal":
        return f"cumulative-link mixed model ({link} link)"
    return f"{link if model == 'logistic' and link == 'probit' else model} mixed model"


class MixedOutput:
    """Collects the results of one fitted model for each level of ``by``."""

    def __init__(
        self,
        data: Data,
        formula: Formula,
        correction: Correction,
        alpha: float,
        contrasts: Sequence[tuple[str, str]],
    ) -> None:
        self.data, self.formula, self.asked = data, formula, contrasts
        self.terms, self.pairs = Tests(data, alpha=alpha), Tests(data, correction, alpha)
        self.slopes, self.slope_pairs = (Tests(data, correction, alpha) for _ in range(2))
        self.rows: dict[str, list[Row]] = {name: [] for name in _TITLES}
        self.panels: dict[Term, dict[str, list[Estimate]]] = {}
        self.sentences: list[str] = []
        self.statements: list[str] = []
        self.warnings: list[str] = []
        self.methods: list[str] = []
        self.latest: MixedModel | None = None
        self.likelihood_ratio = False

    def add(self, keys: Keys, used: Data, model: MixedModel, likelihood_ratio: bool) -> None:
        """Add a model, and the rows that it was fitted to."""
        context = self.data.name(keys)
        tests = {term: model.test(term, likelihood_ratio) for term in model.design.fixed[1:]}
        pairs = list(itertools.islice(self._pairs(model), LIMIT_CONTRASTS + 1))
        if len(pairs) > LIMIT_CONTRASTS:
            raise NoFit(
                f"it makes over {LIMIT_CONTRASTS:,} comparisons; choose some as `contrasts`"
            )
        self.latest, self.likelihood_ratio = model, likelihood_ratio
        for term, test in tests.items():
            name = term_label(term)
            self.terms.add(keys, {"term": name, "note": None} | test, "", context, name)
        for factor, others, a, b in pairs:
            self._add_contrast(keys, model, factor, others, a, b)
        add_slopes(self.slopes, self.slope_pairs, keys, model)
        if not self.data.quick:
            empty = [sentence(context, text) for text in _empty_cells(model)]
            self.statements += empty
            self.methods += [*empty, *(sentence(context, text) for text in _trends(model))]
            self._add_means(keys, model)
            self._add_estimates(keys, used, model)
            self.sentences.append(sentence(context, self._describe(keys, used, model)))
            self.warnings += [
                sentence(context, text) for text in _cautions(model, likelihood_ratio)
            ]

    def _pairs(self, model: MixedModel) -> Iterator[tuple[Variable, dict[Variable, int], int, int]]:
        """Each factor's pairs of levels: overall, and at each level of those that it meets."""
        factors = model.design.factors
        for term in _of_factors(model):
            for factor in term:
                levels = factors[factor].levels
                asked = [
                    (levels.index(a), levels.index(b)) for a, b in self.asked if {a, b} <= {*levels}
                ]
                pairs = asked if self.asked else list(itertools.combinations(range(len(levels)), 2))
                for others in model.design.cells([other for other in term if other != factor]):
                    yield from ((factor, others, a, b) for a, b in pairs)

    def _add_contrast(
        self,
        keys: Keys,
        model: MixedModel,
        factor: Variable,
        others: dict[Variable, int],
        *pair: int,
    ) -> None:
        design, at = model.design, model.design.levels_of(others)
        first, second = (design.marginal(others | {factor: i}) for i in pair)
        a, b = (self.data.label(factor.column, design.factors[factor].levels[i]) for i in pair)
        row = model.contrast(first - second)
        if model.problem.model != "linear" and model.problem.link == "logit":
            row["odds_ratio"] = None if row["note"] else math.exp(min(row["estimate"], 700))
        names = {"factor": factor.column, "at": self.data.name(at) or "overall", "a": a, "b": b}
        family = factor.column + (f" at each {joined(list(at))}" if at else "")
        self.pairs.add(
            keys,
            names | row,
            ", ".join(filter(None, [self.data.name(keys), family])),
            self.data.name(keys | at),
            f"{a} vs {b}",
        )

    def _add_means(self, keys: Keys, model: MixedModel) -> None:
        for term in _of_factors(model) or [()]:
            for cell in model.design.cells(term):
                found = model.contrast(model.design.marginal(cell))
                name = self.data.name(model.design.levels_of(cell)) or "overall"
                row = {"term": term_label(term), "level": name}
                row |= {key: found[key] for key in ("estimate", "se", "df", "ci_low", "ci_high")}
                shown = np.array([found[key] for key in ("estimate", "ci_low", "ci_high")], float)
                if model.problem.model == "logistic":
                    shown = cdf(model.problem.link, shown)
                    ends = ("probability", "probability_ci_low", "probability_ci_high")
                    row |= dict(zip(ends, shown, strict=True))
                self.rows["means"].append(keyed(keys, row))
                panel = self.panels.setdefault(term, {}).setdefault(self.data.name(keys), [])
                panel.append(Estimate(name, *shown))

    def _add_estimates(self, keys: Keys, used: Data, model: MixedModel) -> None:
        design, fit = model.design, model.fit
        rows: dict[str, list[Row]] = {name: [] for name in _TITLES}
        for name, weights in zip(design.names, np.eye(len(design.names)), strict=True):
            rows["coefficients"].append({"coefficient": name} | model.estimate(weights))
        if fit.thresholds:
            del rows["coefficients"][0]
            cuts = map("|".join, itertools.pairwise(used.levels(self.formula.response.column)))
            for cut, (value, se) in zip(cuts, fit.thresholds, strict=True):
                rows["thresholds"].append({"threshold": cut, "estimate": value, "se": se})
        for block, matrix in model.kept:
            group, sds = ":".join(block.term.group), np.sqrt(matrix.diagonal())
            for name, sd in zip(block.names, sds, strict=True):
                row = {"group": group, "effect": name, "levels": block.size}
                rows["variances"].append(row | {"variance": sd**2, "sd": sd})
            for (i, a), (j, b) in itertools.combinations(enumerate(block.names), 2):
                r = matrix[i, j] / (sds[i] * sds[j]) if sds[i] * sds[j] else None
                row = {"group": group, "effect": f"{a} with {b}", "covariance": matrix[i, j]}
                rows["variances"].append(row | {"correlation": r})
        if fit.residual:
            row = {"group": "Residual", "effect": "—", "variance": fit.residual}
            rows["variances"].append(row | {"sd": math.sqrt(fit.residual)})
        row = {"formula": str(self._final(used, model)), "participants": len(used.participants)}
        row |= {"trials": design.rows, "log_likelihood": fit.log_likelihood}
        rows["fits"].append(row | {"singular": bool(model.singular)})
        for name, found in rows.items():
            self.rows[name] += [keyed(keys, row) for row in found]

    def _final(self, used: Data, model: MixedModel) -> Formula:
        """The formula that fits the same model in R, which needs ``factor`` only around numbers."""

        def plain(variable: Variable) -> Variable:
            needless = variable.function == "factor" and not holds_numbers(used, variable.column)
            return Variable(variable.column) if needless else variable

        fixed = tuple(tuple(map(plain, term)) for term in self.formula.fixed)
        return replace(self.formula, fixed=fixed, random=tuple(b.term for b, _ in model.kept))

    def _describe(self, keys: Keys, used: Data, model: MixedModel) -> str:
        problem = model.problem
        how = "REML" if problem.reml else "maximum likelihood"
        if problem.model != "linear":
            how = "adaptive quadrature" if problem.quadrature > 1 else "Laplace's approximation"
        text = (
            f"a {model_name(problem.model, problem.link)} was fitted by {how} to "
            f"{model.design.rows:,} trials from {len(used.participants)} participants: "
            f"{self._final(used, model)}"
        )
        if slopes := [v.column for v in model.design.numbers if not v.function]:
            text += f". It treats {joined(slopes)} as numeric"
        if model.uncorrelated:
            text += ". Correlations were left out, since the fit with them was singular or failed"
        if model.dropped:
            names = joined([str(term) for term in model.dropped], 4)
            text += f". Terms with an estimated variance of zero were left out: {names}"
        return text

    def result(self) -> Result:
        """Everything that was added."""
        result = Result(title="Mixed model", statements=self.statements)
        if not (model := self.latest):
            return result
        name = model_name(model.problem.model, model.problem.link)
        has_df = bool(model.sampled or model.fit.satterthwaite)
        f_test = has_df and not self.likelihood_ratio
        headings = {"f": "F", "statistic": "t" if has_df else "z"}
        notes, unused = _df_note(model), ("formula",) if has_df else ("formula", "df")
        test = "Likelihood-ratio" if self.likelihood_ratio else "F" if has_df else "Wald"
        of_terms = self.terms.result(
            "terms",
            _term_wording,
            title="Terms (type III)",
            test=f"{test} tests in a {name}",
            hidden=("chi2",) if f_test else ("f", "df2"),
            headings=headings,
            notes=notes * f_test,
        )
        scale = self._scale(model)
        of_pairs = self.pairs.result(
            "contrasts",
            _contrast_wording,
            title="Pairwise contrasts",
            test=f"Differences between marginal means of {scale}",
            tail="two-sided",
            hidden=(*unused, *["at"] * all(len(term) < 2 for term in _of_factors(model))),
            headings=headings | {"estimate": "A − B", "at": "At"},
            notes=notes,
        )
        hidden = {"hidden": unused, "notes": notes, "tail": "two-sided"}
        of_slopes = self.slopes.result(
            "slopes",
            slope_wording,
            title="Slopes in each group",
            test=f"Changes in {scale} for each unit of the predictor",
            headings=headings | {"estimate": "Slope", "at": "At"},
            **hidden,
        )
        of_slope_pairs = self.slope_pairs.result(
            "slope_contrasts",
            difference_wording,
            title="Differences between slopes",
            test=f"Differences between slopes of {scale}",
            headings=headings | {"estimate": "A − B"},
            **hidden,
        )
        said = {
            "means": [f"Means of {scale}, with other factors' levels weighted equally.", *notes],
            "coefficients": ["A level is compared with its factor's first. No p is corrected."],
        }
        others = [
            Table(
                key, rows, _TITLES[key], notes=said.get(key, []), hidden=unused, headings=headings
            )
            for key, rows in self.rows.items()
        ]
        later = (of_pairs, of_slopes, of_slope_pairs)
        result.tables = [*of_terms.tables, others[0], *(t for x in later for t in x.tables)]
        result.tables += others[1:]
        result.sentences = [*self.sentences, *(s for x in (of_terms, *later) for s in x.sentences)]
        result.statements += of_terms.statements
        result.warnings, result.methods = self.warnings, self.methods
        if of_slopes.tables:
            result.methods.append(
                "Each group's slope was tested against zero and against the other groups', "
                f"{corrected_by(self.slopes.correction)}."
            )
        result.figures = list(self._figures(model))
        return result

    def _scale(self, model: MixedModel) -> str:
        response, problem = self.formula.response, model.problem
        name = response.label if response.function in ("log", "sqrt") else measure(response.column)
        unit = "log odds" if problem.link == "logit" else "probits"
        if problem.model == "ordinal":
            return f"latent {name} ({unit})"
        return name if problem.model == "linear" else f"{response.column} ({unit})"

    def _figures(self, model: MixedModel) -> Iterator[Figure]:
        """A figure for each factor or interaction that is not part of a larger one."""
        label = self._scale(model)
        if model.problem.model == "logistic":
            label = f"probability of {self.formula.response.column}"
        drawn = [t for t in self.panels if t and not any({*t} < {*u} for u in self.panels)]
        for i, term in enumerate(drawn, 1):
            caption = f"Estimated marginal means by {term_label(term)}, with 95% intervals."
            name, panels = "means" if i == 1 else f"means-{i}", self.panels[term]
            yield from estimates_figure(name, caption, panels, sentence("", label)[:-1], None)
        if not drawn:
            panels = {}
            for row in self.rows["coefficients"]:
                if row["coefficient"] != term_label(()):
                    by = self.data.name(dict(itertools.takewhile(_is_key, row.items())))
                    ends = (row[key] for key in ("coefficient", "estimate", "ci_low", "ci_high"))
                    panels.setdefault(by, []).append(Estimate(*ends))
            caption = "Slopes, with 95% intervals."
            yield from estimates_figure(
                "slopes", caption, panels, f"Change in {self._scale(model)}"
            )


def _is_key(item: tuple[str, object]) -> bool:
    return item[0] != "coefficient"


def _of_factors(model: MixedModel) -> list[Term]:
    return [term for term in model.design.fixed[1:] if {*term} <= model.design.factors.keys()]


def _df_note(model: MixedModel) -> list[str]:
    if model.fit.satterthwaite:
        return ["Degrees of freedom are Satterthwaite's."]
    design = f"those of an ANOVA over {' and over '.join(model.sampled)}"
    design += ", weighed by Satterthwaite's formula" if model.sampled[1:] else ""
    return [f"Degrees of freedom are {design}."] if model.sampled else []


def _empty_cells(model: MixedModel) -> Iterator[str]:
    if model.design.empty:
        yield (
            f"there are no data for {joined(model.design.empty, 8)}. Means and contrasts that need "
            "them are blank, and each term is tested on the combinations that remain"
        )


def _trends(model: MixedModel) -> Iterator[str]:
    for factor, trend in model.design.trends.items():
        terms = (block.term for block, _ in model.kept)
        groups = [x.group[0] for x in terms if any(trend in effect for effect in x.terms)]
        if groups:
            yield (
                f"since {factor.column} is ordered, its linear trend had a random slope for "
                f"{joined(list(dict.fromkeys(groups)))}"
            )


def _cautions(model: MixedModel, likelihood_ratio: bool) -> Iterator[str]:
    sizes = {b.term.group[0]: b.size for b in model.problem.blocks if len(b.term.group) == 1}
    for column, size in sizes.items():
        if size < _FEW_LEVELS:
            yield (
                f"there are only {size} levels of {column}, which say little about how much its "
                "levels differ, so a test that generalises over them has little power"
            )
    if model.problem.model == "linear" and np.isin(model.problem.response, (0, 1)).all():
        yield "the response is only ever 0 or 1, which `model: logistic` suits better"
    if model.fit.rough_df:
        yield (
            "the degrees of freedom are approximate, since the likelihood has no clear peak in "
            "some of the variances. Treat a p near alpha with caution"
        )
    if model.written and model.singular:
        yield (
            f"the fit is singular: {joined([str(term) for term in model.singular])} has a variance "
            "of zero or a correlation of ±1. The formula was fitted as written"
        )
    asymptotic = likelihood_ratio or not (model.fit.satterthwaite or model.sampled)
    if asymptotic and min(sizes.values(), default=math.inf) < _ENOUGH_FOR_Z:
        yield (
            f"with fewer than {_ENOUGH_FOR_Z} levels of {min(sizes, key=sizes.__getitem__)}, z and "
            "χ² tests reject too often. Without `asymptotic` and `likelihood_ratio`, the tests "
            "allow for that"
        )


def _term_wording(row: Row, p: str) -> str:
    if row["f"] is None:
        test = f"χ²({row['df1']}) = {number(row['chi2'], 2)}"
    else:
        test = f"F({row['df1']}, {degrees(round(row['df2'], 2))}) = {number(row['f'], 2)}"
    verdict = "significant" if row["significant"] else "not significant"
    return f"the effect of {row['term']} was {verdict}, {test}, {p}"


def _contrast_wording(row: Row, p: str) -> str:
    verdict = relation(row, row["estimate"], "two-sided", ("higher than", "lower than"))
    a, b = (f"{row['factor']} {x}" if x[:1].isdigit() else x for x in (row["a"], row["b"]))
    odds = f", odds ratio = {number(row['odds_ratio'])}" if "odds_ratio" in row else ""
    return (
        f"the estimate for {a} was {verdict} that for {b}, {size_text(row)}{odds}, "
        f"{statistic_text(row)}, {p}"
    )
