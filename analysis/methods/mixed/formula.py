"""Model formulas in lme4's notation. A formula is parsed, and never evaluated."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

LIMIT_LENGTH = 2_000
LIMIT_TERMS = 128
LIMIT_DEPTH = 10

_NAME = r"(?:[^\W\d]|\.)[\w.]*"
_TOKEN = re.compile(rf"`[^`]+`|{_NAME}|\d[\w.]*|\|\||\S")
_FUNCTIONS = {"factor": "factor", "as.factor": "factor", "ordered": "factor"} | {
    name: name for name in ("log", "sqrt", "scale")
}


class FormulaError(ValueError):
    """A formula that cannot be read, with what to write instead."""

    def __init__(self, message: str, remedy: str = "") -> None:
        super().__init__(message)
        self.remedy = remedy or "Write it as `rating ~ camera + (1 + camera | participant)`."


class Variable(NamedTuple):
    """A column, and what is done to it: ``factor``, ``log``, ``sqrt``, ``scale`` or ``centre``.

    ``rank`` is a factor's place among its levels, centred.
    """

    column: str
    function: str = ""

    def __str__(self) -> str:
        name = self.column if re.fullmatch(_NAME, self.column) else f"`{self.column}`"
        if self.function == "centre":
            return f"scale({name}, scale = FALSE)"
        if self.function == "rank":
            return f"scale(as.integer({name}), scale = FALSE)"
        return f"{self.function}({name})" if self.function else name

    @property
    def label(self) -> str:
        """Its name in tables and sentences."""
        return self.column if self.function in ("", "factor", "centre", "rank") else str(self)


Term = tuple[Variable, ...]
"""A main effect or an interaction. The empty term is the intercept."""


class RandomTerm(NamedTuple):
    """Effects that differ between the levels of a grouping, and may be correlated."""

    group: tuple[str, ...]
    terms: tuple[Term, ...] = ((),)

    def __str__(self) -> str:
        effects = ["1" if () in self.terms else "0", *(_text(term) for term in self.terms if term)]
        return f"({' + '.join(effects)} | {_text(map(Variable, self.group))})"

    def uncorrelated(self) -> list["RandomTerm"]:
        """The same effects, each in a term of its own, as ``||`` asks."""
        return [RandomTerm(self.group, (term,)) for term in self.terms]


@dataclass(frozen=True)
class Formula:
    """A response, its fixed terms with the intercept first, and its random terms."""

    response: Variable
    fixed: tuple[Term, ...]
    random: tuple[RandomTerm, ...] = ()

    def __str__(self) -> str:
        fixed = [_text(term) for term in self.fixed if term] or ["1"]
        return f"{self.response} ~ {' + '.join([*fixed, *map(str, self.random)])}"

    @property
    def variables(self) -> list[Variable]:
        """The predictors, fixed or random."""
        terms = [*self.fixed, *(term for random in self.random for term in random.terms)]
        return list(dict.fromkeys(variable for term in terms for variable in term))

    @property
    def groups(self) -> list[str]:
        """The columns that group the random effects."""
        return list(dict.fromkeys(column for random in self.random for column in random.group))

    @property
    def columns(self) -> list[str]:
        """Every column that it names, the response first."""
        named = [variable.column for variable in (self.response, *self.variables)]
        return list(dict.fromkeys([*named, *self.groups]))


def _text(term: Iterable[Variable]) -> str:
    return ":".join(map(str, term))


def parse_formula(text: str) -> Formula:
    """Read a formula, or raise ``FormulaError``."""
    if len(text) > LIMIT_LENGTH:
        raise FormulaError(f"a formula is limited to {LIMIT_LENGTH:,} characters", "Shorten it.")
    formula = _Parser(text).formula()
    present = set(map(frozenset, formula.fixed))
    if frozenset() not in present:
        remedy = "Remove `0` or `- 1`. The table of marginal means has each level's estimate."
        raise FormulaError("the fixed part needs its intercept", remedy)
    for term in formula.fixed:
        if any(frozenset(term) - {variable} not in present for variable in term):
            remedy = f"Write `{' * '.join(map(str, term))}`: type III tests need them."
            raise FormulaError(f"`{_text(term)}` lacks its lower-order terms", remedy)
    if not formula.random:
        raise FormulaError("this has no random term", "Add one, such as `+ (1 | participant)`.")
    if formula.response.column in [v.column for v in formula.variables] + formula.groups:
        raise FormulaError("the response is also on the right of `~`", "Remove it there.")
    effects = [(frozenset(r.group), frozenset(term)) for r in formula.random for term in r.terms]
    if len(set(effects)) < len(effects):
        remedy = "Give it once. A slope alone is written `(0 + x | participant)`."
        raise FormulaError("a random effect is given twice for one grouping", remedy)
    return formula


def _distinct(terms: Iterable[Term]) -> list[Term]:
    found: dict[frozenset[Variable], Term] = {}
    for term in terms:
        found.setdefault(frozenset(term), tuple(dict.fromkeys(term)))
    if len(found) > LIMIT_TERMS:
        raise FormulaError(f"this has more than the limit of {LIMIT_TERMS} terms", "Simplify it.")
    return list(found.values())


def _interactions(left: list[Term], right: list[Term]) -> list[Term]:
    return _distinct(a + b for a in left for b in right)


class _Parser:
    """Recursive descent, with R's precedence: ``^``, then ``:``, then ``* /``, then ``+ -``."""

    def __init__(self, text: str) -> None:
        self.tokens: list[str] = _TOKEN.findall(text)
        self.random: list[RandomTerm] = []
        self.depth = 0

    def formula(self) -> Formula:
        response = self._variable()
        self._expect("~")
        fixed = self._sum([()], top=True)
        if self.tokens:
            raise self._unexpected("`+`")
        # Every term lists its variables in one order, which the design's matrices rely on.
        order = list(dict.fromkeys(variable for term in fixed for variable in term))
        fixed = [tuple(sorted(term, key=order.index)) for term in sorted(fixed, key=len)]
        return Formula(response, tuple(fixed), tuple(self.random))

    def _take(self, *wanted: str) -> str:
        return self.tokens.pop(0) if self.tokens and self.tokens[0] in wanted else ""

    def _expect(self, *tokens: str) -> None:
        for token in tokens:
            if not self._take(token):
                raise self._unexpected(f"`{token}`")

    def _unexpected(self, wanted: str) -> FormulaError:
        found = f"has `{self.tokens[0][:40]}`" if self.tokens else "ends"
        return FormulaError(f"the formula {found} where {wanted} should come")

    def _sum(self, terms: list[Term], top: bool = False) -> list[Term]:
        sign = self._take("-") or "+"
        while sign:
            if top and sign == "+" and self._random_is_next():
                self._random()
            elif number := self._take("0", "1"):
                wanted = (number == "1") == (sign == "+")
                terms = _distinct([(), *terms]) if wanted else [term for term in terms if term]
            elif sign == "+":
                terms = _distinct([*terms, *self._product()])
            else:
                removed = set(map(frozenset, self._product()))
                terms = [term for term in terms if frozenset(term) not in removed]
            sign = self._take("+", "-")
        return terms

    def _random_is_next(self) -> bool:
        depth: int = 0
        for token in self.tokens:
            depth += (token == "(") - (token == ")")
            if depth <= 0 or token in ("|", "||"):
                return depth == 1
        return False

    def _random(self) -> None:
        self._expect("(")
        terms = tuple(sorted(self._sum([()]), key=len))
        if not (bar := self._take("|", "||")):
            raise self._unexpected("`|`")
        if not terms:
            raise FormulaError("a random term is empty")
        for group in filter(None, self._product()):
            random = RandomTerm(tuple(variable.column for variable in group), terms)
            self.random += random.uncorrelated() if bar == "||" else [random]
        self._expect(")")

    def _product(self) -> list[Term]:
        terms = self._interaction()
        while operator := self._take("*", "/"):
            right = self._interaction()
            if operator == "*":
                terms = _distinct([*terms, *right, *_interactions(terms, right)])
            else:
                outer = tuple(variable for term in terms for variable in term)
                terms = _distinct([*terms, *_interactions([outer], right)])
        return terms

    def _interaction(self) -> list[Term]:
        terms = self._power()
        while self._take(":"):
            terms = _interactions(terms, self._power())
        return terms

    def _power(self) -> list[Term]:
        if not self._take("("):
            return [(self._variable(),)]
        self.depth += 1
        if self.depth > LIMIT_DEPTH:
            raise FormulaError(f"brackets are limited to a depth of {LIMIT_DEPTH}", "Remove some.")
        terms = base = self._sum([])
        self._expect(")")
        self.depth -= 1
        if self._take("^"):
            if not (order := self._take(*"123456789")):
                raise self._unexpected("a digit")
            for _ in range(int(order) - 1):
                terms = _distinct([*terms, *_interactions(terms, base)])
        return terms

    def _variable(self) -> Variable:
        name = self._name()
        if not self._take("("):
            return Variable(name)
        if name not in _FUNCTIONS:
            remedy = "Use `factor`, `log`, `sqrt` or `scale`, or compute the column first."
            if name == "cbind":
                remedy = "Put the successes before `~`, and name their totals as `trials`."
            raise FormulaError(f"a formula cannot call `{name[:40]}`", remedy)
        if name == "scale" and self._take("as.integer"):
            self._expect("(")
            variable = Variable(self._name(), "rank")
            self._expect(")", ",", "scale", "=", "FALSE", ")")
            return variable
        variable = Variable(self._name(), _FUNCTIONS[name])
        if name == "scale" and self._take(","):
            self._expect("scale", "=", "FALSE")
            variable = variable._replace(function="centre")
        self._expect(")")
        return variable

    def _name(self) -> str:
        if not self.tokens or not re.fullmatch(rf"`[^`]+`|{_NAME}", self.tokens[0]):
            raise self._unexpected("a column's name")
        return self.tokens.pop(0).strip("`")
