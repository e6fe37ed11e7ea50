"""Blosiu and Stoica's claims for Taguchi's search: 13 weights on L27, against GDR and a genetic search."""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple
from unittest import mock

from benchmarks.papers import figures
from benchmarks.papers.cases import THIRTEEN_WEIGHTS, Case
from benchmarks.papers.cells import median, number, spread
from benchmarks.papers.claims import Claim, by_count, claim
from benchmarks.papers.evolution import MEMBERS_PER_WEIGHT, evolve
from benchmarks.papers.runs import MODES, SEEDS, Run, run, train
from benchmarks.papers.tuning import at_rate, tuned
from benchmarks.papers.wu_he import GDR_ITERATIONS
from benchmarks.report import duration, print_table
from softsense.core.network_problem import NetworkProblem

PAPER = "Blosiu and Stoica"
WEIGHTS = 13
GOAL = 0.01
ITERATIONS, HALVINGS = 300, 10
EVOLUTION = "Differential evolution"
MEASURES = ("iterations", "evaluations", "time")


class Entry(NamedTuple):
    setting: float
    runs: list[Run]
    evaluations: float
    """Per iteration."""

    def to_goal(self, measure: str) -> list[float]:
        if measure == "time":
            return [1e3 * each.seconds_to(GOAL) for each in self.runs]
        cost = self.evaluations if measure == "evaluations" else 1
        return [cost * each.iterations_to(GOAL) for each in self.runs]

    def early_errors(self) -> list[float]:
        return [float(each.errors[: HALVINGS + 1].min()) for each in self.runs]


def _taguchi_evaluations(case: Case, published: bool) -> int:
    """Counted on one untimed iteration: its trials, and the point that it moves to."""
    with mock.patch.object(NetworkProblem, "errors", autospec=True, side_effect=NetworkProblem.errors) as spy:
        train(case, 0, method="taguchi", published=published, max_iterations=1)
    return sum(len(call.args[1]) for call in spy.call_args_list) + 1


def _taguchi(case: Case, published: bool) -> Entry:
    def one(first_spread: float, seed: int) -> Run:
        return run(case, "taguchi", published, ITERATIONS, seed, GOAL, spread=first_spread)

    return Entry(*tuned(one, GOAL), _taguchi_evaluations(case, published))


@cache
def entries(case: Case) -> dict[str, Entry]:
    return {
        **{f"Taguchi, {mode}": _taguchi(case, published) for published, mode in MODES.items()},
        **{
            f"GDR, {mode}": Entry(*tuned(at_rate(case, "gdr", published, GDR_ITERATIONS, GOAL), GOAL), 1)
            for published, mode in MODES.items()
        },
        EVOLUTION: Entry(*tuned(partial(evolve, case, ITERATIONS, GOAL), GOAL), MEMBERS_PER_WEIGHT * WEIGHTS),
    }


def _beats(rival: str, measure: str) -> Claim:
    def find(published: bool) -> str:
        names = f"Taguchi, {MODES[published]}", rival if rival == EVOLUTION else f"GDR, {MODES[published]}"
        results = [[median(entries(c)[name].to_goal(measure)) for name in names] for c in THIRTEEN_WEIGHTS]
        show = (lambda ms: duration(ms / 1e3)) if measure == "time" else number
        details = ", ".join(f"{show(mine)} against {show(theirs)}" for mine, theirs in results)
        return f"{by_count((mine < theirs for mine, theirs in results), 'cases')} ({details})"

    less = "less" if measure == "time" else "fewer"
    other = "a genetic search" if rival == EVOLUTION else rival
    implied = " (our reading of faster)" if measure == "evaluations" else ""
    return claim(PAPER, f"Taguchi learns in {less} {measure} than {other}{implied}", find)


def _ten_iterations(published: bool) -> str:
    errors = [median(entries(c)[f"Taguchi, {MODES[published]}"].early_errors()) for c in THIRTEEN_WEIGHTS]
    return f"{by_count((error <= GOAL for error in errors), 'cases')} (E = {', '.join(map(number, errors))})"


def _rows() -> Iterator[list[str]]:
    for case in THIRTEEN_WEIGHTS:
        for name, entry in entries(case).items():
            yield [
                case.name,
                name,
                number(entry.setting),
                spread(entry.early_errors()),
                f"{sum(each.lowest <= GOAL for each in entry.runs)} of {SEEDS}",
                *(spread(entry.to_goal(measure)) for measure in MEASURES),
            ]


def _lines(case: Case) -> list[figures.Line]:
    return [
        figures.Line(name, entry.runs, place // 2, dashed=place % 2 == 1, evaluations=entry.evaluations)
        for place, (name, entry) in enumerate(entries(case).items())
    ]


def main() -> list[Claim]:
    print_table(
        f"The way to E = {GOAL}",
        [
            "Case",
            "Method",
            "Setting",
            f"E after {HALVINGS}",
            "Seeds there",
            "Iterations",
            "Evaluations",
            "ms",
        ],
        _rows(),
    )
    axes = figures.ITERATIONS, figures.EVALUATIONS, figures.SECONDS
    panels = [
        figures.Panel(case.name, axis, _lines(case), GOAL) for case in THIRTEEN_WEIGHTS for axis in axes
    ]
    figures.draw("taguchi", panels, legend_columns=3)
    return [
        claim(PAPER, f"About {HALVINGS} iterations of narrowing find good weights", _ten_iterations),
        *(_beats(rival, measure) for rival in ("GDR", EVOLUTION) for measure in MEASURES),
    ]
