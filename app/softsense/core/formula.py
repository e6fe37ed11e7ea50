"""Formulas and filters over tags, such as `reflux / feed` and `feed > 20`.

Python's parser reads the text, and only the operations below are copied out of its tree. Nothing is run as Python.
"""

import ast
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from softsense.core.arrays import Floats
from softsense.core.errors import Untrainable

MAX_CHARACTERS = 500
MAX_DEPTH = 40

FUNCTIONS: dict[str, np.ufunc] = {
    "log": np.log,
    "ln": np.log,
    "log10": np.log10,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.absolute,
    "min": np.minimum,
    "max": np.maximum,
}
ARITHMETIC: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
COMPARISONS: dict[type, np.ufunc] = {
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
}
LOGIC: dict[type, np.ufunc] = {ast.And: np.logical_and, ast.Or: np.logical_or}
OPERATIONS = {f.__name__: f for table in (FUNCTIONS, ARITHMETIC, COMPARISONS, LOGIC) for f in table.values()}

QUOTED = re.compile(r"""(`[^`]+`|"[^"]+"|'[^']+'|\[[^\]]+\])""")
# Python would drop what follows #, and take tags such as 0B1 and 10_101 for numbers.
STRAY = re.compile(r"""[#'"\0]|(?<![\w.])(0[box]|\.?\d[\w.]*_)""", re.IGNORECASE)
GRAMMAR = (
    f"A formula may use numbers, tags, + - * / ^ and {', '.join(FUNCTIONS)}. A filter compares formulas with "
    "< <= > >= == !=, joined by `and` or `or`. Put a name with spaces or signs in backticks."
)

Tree = Any
"""A number, a tag's name, or a list of an operation's name and its arguments. So it is also JSON."""


@dataclass(frozen=True)
class Formula:
    text: str
    tree: Tree

    @property
    def tags(self) -> list[str]:
        return list(dict.fromkeys(_names(self.tree)))

    def evaluate(self, values: Mapping[str, Floats]) -> Floats:
        """Not finite where a tag is missing or the arithmetic fails. A filter gives 1 where it holds, else 0."""
        with np.errstate(all="ignore"):
            return np.asarray(_evaluate(self.tree, values), float)


def parse(text: str, resolve: Callable[[str], Tree], *, condition: bool = False) -> Formula:
    """`resolve` turns a name as written into a tag's name, or into the tree of another formula."""
    if len(text) > MAX_CHARACTERS:
        raise Untrainable(f"A formula has {len(text):,} characters, and the limit is {MAX_CHARACTERS}.")
    pieces = QUOTED.split(text.strip())
    unreadable = Untrainable(f"{text!r} cannot be read. {GRAMMAR}")
    if any(map(STRAY.search, pieces[::2])):
        raise unreadable
    # In parentheses, or Python would join two names in a row into one.
    source = "".join(f"({p[1:-1]!r})" if odd % 2 else p.replace("^", "**") for odd, p in enumerate(pieces))

    def refuse(node: ast.expr) -> Untrainable:
        return Untrainable(f"In {text!r}, {ast.get_source_segment(source, node)} is not allowed. {GRAMMAR}")

    def number(node: ast.expr) -> Tree:
        match node:
            case ast.Constant(value=bool() | None as word):
                return resolve(str(word))
            case ast.Constant(value=int() | float() as value) if abs(value) < 1e300:
                return float(value)
            case ast.Constant(value=str() as name):
                return resolve(name)
            case ast.Name() | ast.Attribute(value=ast.Name() | ast.Attribute()):
                return resolve(ast.get_source_segment(source, node) or "")
            case ast.BinOp(left, op, right) if type(op) in ARITHMETIC:
                return [ARITHMETIC[type(op)].__name__, number(left), number(right)]
            case ast.UnaryOp(op, operand) if type(op) in ARITHMETIC:
                return [ARITHMETIC[type(op)].__name__, number(operand)]
            case ast.Call(ast.Name(name), args, []) if (f := FUNCTIONS.get(name.lower())) and f.nin == len(
                args
            ):
                return [f.__name__, *map(number, args)]
        raise refuse(node)

    def truth(node: ast.expr) -> Tree:
        match node:
            case ast.BoolOp(op, values):
                return reduce(lambda a, b: [LOGIC[type(op)].__name__, a, b], map(truth, values))
            case ast.Compare(left, ops, rights) if all(type(op) in COMPARISONS for op in ops):
                pairs = zip(ops, [left, *rights], rights, strict=False)
                tests = ([COMPARISONS[type(op)].__name__, number(a), number(b)] for op, a, b in pairs)
                return reduce(lambda a, b: ["logical_and", a, b], tests)
        raise Untrainable(f"The filter {text!r} is not a comparison, such as feed > 20. {GRAMMAR}")

    try:
        formula = Formula(text, (truth if condition else number)(ast.parse(source, mode="eval").body))
    except (SyntaxError, UnicodeError, RecursionError, MemoryError):
        raise unreadable from None
    if _size(formula.tree, 0) > MAX_CHARACTERS:
        raise Untrainable(f"{text!r} is nested past {MAX_DEPTH} levels or has too many terms. Simplify it.")
    if not formula.tags:
        raise Untrainable(f"{text!r} uses no tag.")
    return formula


def _size(tree: Tree, depth: int) -> int:
    if depth > MAX_DEPTH:
        return MAX_CHARACTERS
    return 1 + sum(_size(part, depth + 1) for part in tree[1:]) if isinstance(tree, list) else 1


def _names(tree: Tree) -> Iterator[str]:
    if isinstance(tree, str):
        yield tree
    elif isinstance(tree, list):
        for part in tree[1:]:
            yield from _names(part)


def _evaluate(tree: Tree, values: Mapping[str, Floats]) -> Any:
    if isinstance(tree, list):
        return OPERATIONS[tree[0]](*(_evaluate(part, values) for part in tree[1:]))
    return values[tree] if isinstance(tree, str) else tree
