"""Sun, Bi and Xu's rankings: of the variants of gradient descent, and of all methods by speed."""

from collections.abc import Iterator
from itertools import product

from benchmarks.papers import figures, wu_he
from benchmarks.papers.cases import WU_HE, Case
from benchmarks.papers.cells import median, milliseconds, number, spread
from benchmarks.papers.claims import Claim, by_count, claim
from benchmarks.papers.runs import MODES, Run, over_seeds, run
from benchmarks.papers.tuning import Tuned, at_rate, tuned
from benchmarks.report import print_table

PAPER = "Sun, Bi and Xu"
ITERATIONS = 2_000
BOTH = "Momentum and adaptive rate"
DESCENTS = {"GDR": "gdr", "Momentum": "momentum", "Adaptive rate": "adaptive", BOTH: "momentum_adaptive"}
OTHERS = {
    "Fletcher-Reeves": ("conjugate_gradient", {"formula": "fletcher_reeves"}),
    "Polak-Ribiere": ("conjugate_gradient", {"formula": "polak_ribiere"}),
    "One-step secant": ("oss", {}),
    "BFGS": ("bfgs", {}),
    "Marquardt": ("marquardt", {}),
}
NAMES = (*DESCENTS, *OTHERS)


def descent(case: Case, name: str, published: bool) -> Tuned:
    return tuned(at_rate(case, DESCENTS[name], published, ITERATIONS))


def goals(case: Case) -> dict[str, float]:
    """The errors that GDR as published reaches on every seed, in this budget and in Wu and He's."""
    budgets = {"loose": descent(case, "GDR", True), "tight": wu_he.gdr(case, True)}
    return {name: max(each.lowest for each in result.runs) for name, result in budgets.items()}


def runs_of(case: Case, name: str, published: bool) -> list[Run]:
    if name in DESCENTS:
        return descent(case, name, published).runs
    (method, options), goal = OTHERS[name], goals(case)["tight"]
    return over_seeds(lambda seed: run(case, method, published, ITERATIONS, seed, goal, **options))


def _measures(case: Case, name: str, published: bool) -> list[list[float]]:
    """Each seed's final E, and its iterations and milliseconds to the loose goal."""
    runs, goal = runs_of(case, name, published), goals(case)["loose"]
    return [
        [each.lowest for each in runs],
        [each.iterations_to(goal) for each in runs],
        [1e3 * each.seconds_to(goal) for each in runs],
    ]


def _times(case: Case, name: str, published: bool, goal: float) -> list[float]:
    return [each.seconds_to(goal) for each in runs_of(case, name, published)]


def _both_beat(rival: str) -> Claim:
    def find(published: bool) -> str:
        wins = [
            median(both) < median(other)
            for case in WU_HE
            for both, other in zip(*(_measures(case, name, published) for name in (BOTH, rival)), strict=True)
        ]
        return by_count(wins, "comparisons")

    other = rival if rival == "GDR" else f"{rival.lower()} alone"
    return claim(PAPER, f"Momentum with an adaptive rate beats {other} in error, iterations and time", find)


def _marquardt_is_fastest(published: bool) -> str:
    winners = [
        min(NAMES, key=lambda name: median(_times(case, name, published, goal)))
        for case in WU_HE
        for goal in goals(case).values()
    ]
    others = ", ".join(sorted(set(winners) - {"Marquardt"}))
    verdict = by_count((winner == "Marquardt" for winner in winners), "races")
    return f"{verdict}; the rest go to {others}" if others else verdict


def _descent_rows() -> Iterator[list[str]]:
    for case, name in product(WU_HE, DESCENTS):
        row = [case.name, name]
        for published in MODES:
            errors, *rest = map(spread, _measures(case, name, published))
            row += [f"{errors} at {number(descent(case, name, published).setting)}", *rest]
        yield row


def main() -> list[Claim]:
    print_table(
        f"E after {ITERATIONS:,} iterations at the best rate, and the way to the loose goal",
        ["Case", "Method", *(c for mode in MODES.values() for c in (f"E, {mode}", "Iterations", "ms"))],
        _descent_rows(),
    )
    races = [(case, kind, goal) for case in WU_HE for kind, goal in goals(case).items()]
    print_table(
        "Milliseconds to each goal",
        ["Method", *(f"{case.name}, {kind}: {number(goal)}" for case, kind, goal in races)],
        (
            [
                f"{name}, {MODES[published]}",
                *(spread(_times(case, name, published, goal), milliseconds) for case, _, goal in races),
            ]
            for published, name in product(MODES, NAMES)
        ),
    )
    panels = [
        figures.Panel(
            f"{case.name}, {mode}",
            figures.ITERATIONS,
            [figures.Line(name, runs_of(case, name, published), at) for at, name in enumerate(DESCENTS)],
        )
        for published, mode in MODES.items()
        for case in WU_HE
    ]
    figures.draw("sun-bi-xu", panels)
    return [
        *(_both_beat(rival) for rival in DESCENTS if rival != BOTH),
        claim(PAPER, "Marquardt is the fastest method on small networks", _marquardt_is_fastest),
    ]
