"""Mixed models of single trials."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from camstudy.analysis.contract import Analysis, Columns, OptionalColumn, StandIn
from camstudy.analysis.data import Data
from camstudy.analysis.display import alpha_text, outcome, sentence, term_list
from camstudy.analysis.kinds._common.families import corrected_by, for_each
from camstudy.analysis.kinds._common.mixed_input import model_input
from camstudy.analysis.kinds._common.mixed_output import MixedOutput, model_name
from camstudy.analysis.kinds._common.parameters import (
    Alpha,
    ByParams,
    Contrasts,
    Correction,
    Trials,
    Within,
)
from camstudy.analysis.methods.anova import terms
from camstudy.analysis.methods.binary import Link, NoFit
from camstudy.analysis.methods.mixed.estimates import ModelName
from camstudy.analysis.methods.mixed.formula import (
    Formula,
    FormulaError,
    RandomTerm,
    Variable,
    parse_formula,
)
from camstudy.analysis.methods.mixed.model import MixedModel, fit_as_written, fit_justified
from camstudy.analysis.methods.mixed.structure import justified_terms
from camstudy.analysis.results import Result
from camstudy.core.documents import Where
from camstudy.core.errors import UserError, suggest
from camstudy.core.params import mistake

LIMIT_INTERACTING = 6


def _readable(text: str | None) -> str | None:
    try:
        return text if text is None or parse_formula(text) else None
    except FormulaError as error:
        raise mistake(str(error), error.remedy) from None


class MixedParams(ByParams):
    model: ModelName = Field(
        "linear",
        description="`linear` for measurements, `logistic` for 0 or 1, `ordinal` for ratings.",
    )
    value: OptionalColumn = Field(None, description="The response.")
    trials: Trials = None
    within: Within = ()
    between: Columns = Field((), description="Factors that divide participants into groups.")
    level: Columns = Field((), description="Numeric predictors, each centred and given a slope.")
    interactions: bool = Field(True, description="Include every interaction of the predictors.")
    formula: Annotated[str | None, AfterValidator(_readable)] = Field(
        None,
        description="The whole model in lme4's notation, in place of `value`, `within`, "
        "`between` and `level`. It is fitted as written, except that each column of `random` gets "
        "the terms that the design justifies.",
    )
    link: Link = Field("logit", description="The link of a logistic or ordinal model.")
    reml: bool = Field(True, description="Fit a linear model by REML, and not maximum likelihood.")
    quadrature: int = Field(
        1,
        ge=1,
        le=25,
        description="Points of adaptive quadrature, an odd number, for a logistic or ordinal "
        "model with one random effect. 1 is Laplace's approximation.",
    )
    likelihood_ratio: bool = Field(
        False, description="Test a logistic or ordinal model's terms by refitting without each."
    )
    asymptotic: bool = Field(
        False,
        description="Give a logistic or ordinal model z and χ² tests, as R does, in place of t and "
        "F. They reject too often with few people or scenes.",
    )
    contrasts: Contrasts = ()
    correction: Correction = Field("bonferroni", description="Among one factor's comparisons.")
    alpha: Alpha = 0.05

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        predictors = (*self.between, *self.within, *self.level)
        named = [x for x in (self.value, *predictors) if x]
        if self.formula and named:
            raise mistake(
                "a `formula` is the whole model",
                "Remove it, or remove `value`, `within`, `between` and `level`.",
            )
        if not self.formula and not self.value:
            raise mistake("this does not name the response", "Give `value`, or a `formula`.")
        named += [*self.random, *self.by, *self.formula_columns]
        if twice := next((x for x in named if named.count(x) > 1), None):
            raise mistake(f"`{twice}` has two roles in this model", "Name it once.")
        if self.interactions and len(predictors) > LIMIT_INTERACTING:
            message = f"at most {LIMIT_INTERACTING} predictors can have all their interactions"
            raise mistake(message, "Set `interactions` to false, or give a `formula`.")
        if self.trials and self.model != "logistic":
            raise mistake("`trials` needs a logistic model", "Set `model` to `logistic`.")
        if self.model == "linear" and (
            self.quadrature > 1 or self.likelihood_ratio or self.asymptotic or self.link != "logit"
        ):
            message = (
                "a linear model has no `link`, `quadrature`, `likelihood_ratio` or `asymptotic`"
            )
            raise mistake(message, "Set `model` to `logistic` or `ordinal`.")
        if self.quadrature % 2 == 0:
            raise mistake("`quadrature` must be odd", "Add one.")
        return self

    @property
    def formula_columns(self) -> list[str]:
        """The columns of the formula, less the groupings that ``random`` takes over."""
        if not self.formula:
            return []
        formula = parse_formula(self.formula)
        return [x for x in formula.columns if not (x in self.random and x in _sampled(formula))]


def _sampled(formula: Formula) -> list[str]:
    """The groupings that are no predictors. In ``(1 | scene:camera)`` that is the scene."""
    predictors = {variable.column for variable in formula.variables}
    return [column for column in formula.groups if column not in predictors]


class Mixed(Analysis):
    """A linear, logistic or ordinal mixed model, with participants and items as random factors.

    Without a formula, every effect may differ between the participants and between the levels of
    `random`, as far as the design can show that. The result says what was fitted.
    """

    kind = "mixed"
    _explains_random = True
    Params = MixedParams
    params: MixedParams

    def describe(self) -> str:
        params = self.params
        model = f"a {model_name(params.model, params.link)}"
        model += " (McCullagh, 1980)" * (params.model == "ordinal")
        if params.formula:
            text = f"We fitted {model}{for_each(params.by)}, with the formula {params.formula}."
            if params.random:
                text += (
                    f" For {term_list(params.random)}, it had the random intercepts and slopes "
                    "that the design justified (Barr et al., 2013)."
                )
        else:
            predictors = [*params.between, *params.within, *params.level]
            crossed = ", with all interactions" * (params.interactions and len(predictors) > 1)
            sampled = term_list(["participants", *self.random_columns(self.marked_random)])
            text = (
                f"We fitted {model} to {outcome(str(params.value))}{for_each(params.by)}, with "
                f"fixed effects of {term_list(predictors) or 'an intercept only'}{crossed}. It had "
                f"the random intercepts and slopes for {sampled} that the design justified "
                "(Barr et al., 2013), simplified if the fit was singular."
            )
        sizes = {len(self._expected_levels(x)) for x in (*params.between, *params.within)}
        corrected = f", {corrected_by(params.correction)} within each factor" * (sizes != {2})
        return (
            f"{text} {self._estimation()} at {alpha_text(params.alpha)}, and marginal means were "
            f"compared in pairs{corrected}."
        )

    def _estimation(self) -> str:
        params = self.params
        if params.model == "linear":
            return (
                f"Estimation was by {'restricted ' * params.reml}maximum likelihood. Each term had "
                "a type III test with approximate degrees of freedom (Satterthwaite, 1946)"
            )
        how = f"{params.quadrature}-point adaptive quadrature"
        how = how if params.quadrature > 1 else "Laplace's approximation"
        test = "Wald F test, with approximate degrees of freedom from the design,"
        if params.likelihood_ratio or params.asymptotic:
            test = f"{'likelihood-ratio' if params.likelihood_ratio else 'Wald χ²'} test"
        return f"The likelihood was maximised with {how}. Each term had a type III {test}"

    def columns(self) -> dict[Where, str]:
        named = self.params.formula_columns
        return super().columns() | {("formula", i): column for i, column in enumerate(named)}

    def random_columns(self, marked: tuple[str, ...]) -> tuple[str, ...]:
        """The columns that it generalises over, given the factors that are marked ``random``."""
        if self.params.formula:
            written = _sampled(parse_formula(self.params.formula))
            return tuple(dict.fromkeys([*written, *self.params.random]))
        return super().random_columns(marked)

    def _lacking(self, marked: tuple[str, ...]) -> tuple[str, ...]:
        """The marked factors over which the formula lets no effect vary."""
        if not self.params.formula or "random" in self.params.model_fields_set:
            return ()
        formula = parse_formula(self.params.formula)
        bare = [
            column
            for column in marked
            if [x for x in formula.random if column in x.group] == [RandomTerm((column,))]
        ]
        bare = [x for x in bare if formula.fixed[1:] and x in _sampled(formula)]
        return *self.pooled(marked), *bare

    def stand_in(self) -> StandIn | None:
        lacking = self._lacking(self.marked_random)
        return StandIn("a formula", "mixed", {"random": lacking}) if lacking else None

    def refusal(self, marked: tuple[str, ...]) -> UserError | None:
        if lacking := self._lacking(marked):
            return UserError(
                f"this formula does not let effects differ between the levels of `{lacking[0]}`, "
                "which is marked random, and would find effects that are not there",
                remedy=f"Add a term such as `(1 | {lacking[0]}:FACTOR)`, or `random: {lacking[0]}` "
                "for those that the design justifies. To fit it as it is, write `random: []`.",
            )
        return None

    def run(self, data: Data) -> Result:
        params = self.params
        sampled = list(dict.fromkeys([data.subject, *data.random]))
        formula = parse_formula(params.formula) if params.formula else self._fixed_part()
        output = MixedOutput(data, formula, params.correction, params.alpha, params.contrasts)
        if data.subject in (variable.column for variable in formula.variables):
            remedy = "Participants are always random; leave the column out of the predictors."
            raise UserError(f"`{data.subject}` cannot be a predictor", remedy=remedy)
        for keys, part in data.split(params.by):
            try:
                model, used = self._fit(part, formula, params.random if params.formula else sampled)
                self._check_contrasts(model, data)
                output.add(keys, used, model, params.likelihood_ratio)
            except NoFit as reason:
                output.statements.append(sentence(data.name(keys), f"no model, since {reason}"))
        result = output.result()
        for table in result.tables:
            table.left_out += data.blanks(
                x for x in sampled[1:] if x not in self.columns().values()
            )
        return result

    def _fixed_part(self) -> Formula:
        params = self.params
        variables = [Variable(column, "factor") for column in (*params.between, *params.within)]
        variables += [Variable(column, "centre") for column in params.level]
        fixed = terms(variables) if params.interactions else [(), *((one,) for one in variables)]
        return Formula(Variable(str(params.value)), tuple(fixed))

    def _fit(self, data: Data, formula: Formula, sampled: Sequence[str]) -> tuple[MixedModel, Data]:
        params = self.params
        design, problem, data = model_input(
            data, formula, sampled, params.model, params.trials, params.levels.keys(), params.within
        )
        problem = replace(problem, link=params.link, reml=params.reml, quadrature=params.quadrature)
        for column in params.between:
            if len(data.cells([data.subject, column])[0]) > len(data.participants):
                raise UserError(
                    f"a participant is in more than one group of `{column}`",
                    remedy="Give it as `within`, or give each person an ID of their own.",
                )
        if params.formula:
            written = [x for x in formula.random if set(x.group).isdisjoint(sampled)]
            model = fit_as_written(design, problem, [*written, *justified_terms(design, sampled)])
        else:
            model = fit_justified(design, problem, sampled)
        return replace(model, sampled=()) if params.asymptotic else model, data

    def _check_contrasts(self, model: MixedModel, data: Data) -> None:
        orders = [data.order(variable.column) for variable in model.design.factors]
        for a, b in self.params.contrasts:
            if not any(a in order and b in order for order in orders):
                known = [level for order in orders for level in order]
                raise UserError(
                    f"no factor of the model has both `{a}` and `{b}`",
                    remedy=suggest(b if a in known else a, known),
                )
