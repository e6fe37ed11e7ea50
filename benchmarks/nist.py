"""Our Marquardt solver on NIST's 27 certified nonlinear regression problems, beside SciPy's `lm`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy import arctan, cos, exp, pi, sin
from numpy.polynomial.polynomial import polyval
from scipy.optimize import least_squares

from benchmarks.data import public
from benchmarks.report import print_table
from softsense.core.arrays import Matrix, Vector
from softsense.core.function_problem import FunctionProblem
from softsense.core.problem import Objective
from softsense.core.solvers import METHODS
from softsense.core.training import Budget, Watch, train

DIGITS = 4
MAX_ITERATIONS = 10_000


def _rational(b: Any, x: Any) -> Any:
    top = len(b) // 2 + 1
    return polyval(x, b[:top]) / polyval(x, [1, *b[top:]])


def _wave(a: Any, b: Any, period: Any, x: Any) -> Any:
    return a * cos(2 * pi * x / period) + b * sin(2 * pi * x / period)


def _peak(b: Any, x: Any) -> Any:
    return b[0] * exp(-(((x - b[1]) / b[2]) ** 2))


FORMULAS: dict[str, Callable[..., Any]] = {
    "Bennett5": lambda b, x: b[0] * (b[1] + x) ** (-1 / b[2]),
    "BoxBOD Misra1a": lambda b, x: b[0] * (1 - exp(-b[1] * x)),
    "Chwirut1 Chwirut2": lambda b, x: exp(-b[0] * x) / (b[1] + b[2] * x),
    "DanWood": lambda b, x: b[0] * x ** b[1],
    "ENSO": lambda b, x: b[0] + _wave(*b[1:3], 12, x) + _wave(*b[4:6], b[3], x) + _wave(*b[7:], b[6], x),
    "Eckerle4": lambda b, x: b[0] / b[1] * exp(-0.5 * ((x - b[2]) / b[1]) ** 2),
    "Gauss1 Gauss2 Gauss3": lambda b, x: b[0] * exp(-b[1] * x) + _peak(b[2:5], x) + _peak(b[5:], x),
    "Hahn1 Kirby2 Thurber": _rational,
    "Lanczos1 Lanczos2 Lanczos3": lambda b, x: b[::2] @ exp(-np.outer(b[1::2], x)),
    "MGH09": lambda b, x: b[0] * x * (x + b[1]) / (x**2 + b[2] * x + b[3]),
    "MGH10": lambda b, x: b[0] * exp(b[1] / (x + b[2])),
    "MGH17": lambda b, x: b[0] + b[1] * exp(-x * b[3]) + b[2] * exp(-x * b[4]),
    "Misra1b": lambda b, x: b[0] * (1 - (1 + b[1] * x / 2) ** -2),
    "Misra1c": lambda b, x: b[0] * (1 - (1 + 2 * b[1] * x) ** -0.5),
    "Misra1d": lambda b, x: b[0] * b[1] * x / (1 + b[1] * x),
    "Nelson": lambda b, time, heat: b[0] - b[1] * time * exp(-b[2] * heat),
    "Rat42": lambda b, x: b[0] / (1 + exp(b[1] - b[2] * x)),
    "Rat43": lambda b, x: b[0] / (1 + exp(b[1] - b[2] * x)) ** (1 / b[3]),
    "Roszman1": lambda b, x: b[0] - b[1] * x - arctan(b[2] / (x - b[3])) / pi,
}


@dataclass(frozen=True)
class Case:
    name: str
    formula: Callable[..., Any]
    x: Matrix
    y: Vector
    start: Vector
    certified: Vector

    def residuals(self, b: Vector) -> Vector:
        return self.formula(b, *self.x) - self.y

    def jacobian(self, b: Vector) -> Matrix:
        """By complex steps, which are exact to rounding."""
        return np.array([self.residuals(b + step).imag * 1e30 for step in 1e-30j * np.eye(len(b))]).T

    def matches(self, b: Vector) -> bool:
        return bool(np.allclose(b, self.certified, rtol=10**-DIGITS, atol=0))


def cases() -> Iterator[Case]:
    for names, formula in FORMULAS.items():
        for name in names.split():
            text = public(f"nist/{name}.dat").read_text()
            *starts, certified = np.array(re.findall(r"(?m)^ *b\d+ *= *(\S+) +(\S+) +(\S+)", text), float).T
            y, *x = np.loadtxt(text.rpartition("Data:")[2].splitlines()[1:]).T
            for number, start in enumerate(starts, 1):
                # Nelson's model is stated for log(y).
                response = np.log(y) if name == "Nelson" else y
                yield Case(f"{name} start {number}", formula, np.array(x), response, start, certified)


def solve_ours(case: Case, published: bool = False) -> Vector:
    objective = Objective(FunctionProblem(case.residuals, case.jacobian, len(case.y)))
    method, run = (
        METHODS["marquardt"],
        {"rng": np.random.default_rng(0), "watch": Watch(), "published": published},
    )
    return train(objective, case.start, method, method.options(), Budget(MAX_ITERATIONS), **run).weights


def solve_scipy(case: Case) -> Vector:
    tight = {"ftol": 1e-15, "xtol": 1e-15, "gtol": 1e-15, "max_nfev": MAX_ITERATIONS}
    with np.errstate(all="ignore"):
        return least_squares(case.residuals, case.start, case.jacobian, method="lm", **tight).x


def main() -> None:
    solvers = {
        "Ours": solve_ours,
        "Ours, as published": lambda case: solve_ours(case, published=True),
        "SciPy `lm`": solve_scipy,
    }
    table, every = [], list(cases())
    for name, solve in solvers.items():
        missed = [case.name for case in every if not case.matches(solve(case))]
        table.append([name, f"{len(every) - len(missed)} of {len(every)}", ", ".join(missed)])
    print_table(
        f"NIST problems solved to {DIGITS} digits in every parameter", ["Solver", "Solved", "Missed"], table
    )
