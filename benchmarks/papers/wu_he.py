"""Wu and He's three cases: Marquardt against GDR, in final error and in time to each error."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from benchmarks.papers import figures
from benchmarks.papers.cases import CASE_1, CASE_2, FCC, WU_HE, Case
from benchmarks.papers.cells import median, milliseconds, number, spread
from benchmarks.papers.claims import Claim, by_count, by_ratio, claim, finding
from benchmarks.papers.runs import MODES, Run, over_seeds, run, stacked
from benchmarks.papers.tuning import Tuned, at_rate, best_setting
from benchmarks.report import print_table
from softsense.core.curves import error_levels

PAPER = "Wu and He"
MARQUARDT_ITERATIONS, GDR_ITERATIONS = 100, 10_000
SPEED_UP = 5
JUMP, SMALL_JUMP = 13, 1.1


class Race(NamedTuple):
    """Each seed's time to one error level."""

    rate: float
    gdr: list[float]
    marquardt: list[float]

    @property
    def ratio(self) -> float:
        return median(self.gdr) / median(self.marquardt)


def marquardt(case: Case, published: bool) -> list[Run]:
    return over_seeds(lambda seed: run(case, "marquardt", published, MARQUARDT_ITERATIONS, seed))


def _gdr_at(case: Case, published: bool, rate: float, goal: float = 0) -> Tuned:
    one = at_rate(case, "gdr", published, GDR_ITERATIONS, goal)
    return Tuned(rate, over_seeds(lambda seed: one(rate, seed)))


def _pilot_rate(case: Case, goal: float = 0) -> float:
    """GDR's rule is the same in both modes, so one search serves them."""
    return best_setting(at_rate(case, "gdr", True, GDR_ITERATIONS), goal)


@cache
def gdr(case: Case, published: bool) -> Tuned:
    """The best rate is at the edge of stability, where seeds disagree, so all of them make the choice."""
    if not published:
        return _gdr_at(case, published, gdr(case, True).setting)
    power = round(2 * math.log2(_pilot_rate(case))) / 2
    finalists = (_gdr_at(case, published, 2.0 ** (power + step)) for step in (0, -0.5, 0.5))
    return min(finalists, key=lambda finalist: median(each.lowest for each in finalist.runs))


def levels(case: Case) -> list[float]:
    """From E = 1, which the target's mean achieves, down to the error that GDR reaches on every seed."""
    return error_levels([np.minimum(stacked(gdr(case, True).runs).max(axis=0), 1)])


@cache
def race(case: Case, published: bool, level: float) -> Race:
    """The rate that ends lowest is seldom the first to a level, so each level's best rate is entered too."""
    lower = [goal for goal in levels(case) if goal <= level]
    entries = [gdr(case, published), *(_gdr_at(case, published, _pilot_rate(case, g), g) for g in lower)]
    rate, runs = min(entries, key=lambda entry: median(each.iterations_to(level) for each in entry.runs))
    sides = runs, marquardt(case, published)
    return Race(rate, *([each.seconds_to(level) for each in side] for side in sides))


def pairs(case: Case, published: bool) -> Iterator[tuple[Run, Run]]:
    return zip(gdr(case, published).runs, marquardt(case, published), strict=True)


def times_lower(case: Case, published: bool) -> list[float]:
    return [slow.lowest / fast.lowest for slow, fast in pairs(case, published)]


def times_sooner(case: Case, published: bool) -> list[float]:
    return [
        slow.seconds_to(slow.lowest) / fast.seconds_to(slow.lowest) for slow, fast in pairs(case, published)
    ]


def _speed_up(published: bool) -> str:
    ratios = [race(case, published, level).ratio for case in WU_HE for level in levels(case)]
    wins = [ratio >= SPEED_UP for ratio in ratios]
    return f"{by_count(wins, 'error levels')}; {number(min(ratios))} to {number(max(ratios))} times"


def _oscillation(published: bool) -> str:
    runs = gdr(FCC, published).runs
    jumps = [float((each.errors / np.minimum.accumulate(each.errors)).max()) for each in runs]
    return finding(f"{spread(jumps)} times", whole=median(jumps) >= JUMP, part=median(jumps) > SMALL_JUMP)


def _claims() -> list[Claim]:
    def ratio(case: Case, text: str, measure: Callable[[Case, bool], list[float]], claimed: float) -> Claim:
        return claim(PAPER, f"{case.name}: {text}", lambda mode: by_ratio(measure(case, mode), claimed))

    return [
        ratio(CASE_1, "Marquardt's E ends 77 times lower than GDR's", times_lower, 77),
        ratio(CASE_2, "E ends 10 times lower (0.001 against 0.01)", times_lower, 10),
        ratio(CASE_2, "GDR's last E comes 13 times sooner (24.8 s against over 330)", times_sooner, 13),
        ratio(FCC, "E ends 1.25 times lower (under 0.2 against 0.25)", times_lower, 1.25),
        ratio(FCC, "GDR's last E comes 18 times sooner (40 s against 720)", times_sooner, 18),
        claim(PAPER, f"{FCC.name}: GDR oscillates, and E jumps {JUMP} times (0.305 to 4)", _oscillation),
        claim(PAPER, f"Marquardt converges at least {SPEED_UP} times faster (they say 5 to 10)", _speed_up),
    ]


def _final_rows() -> Iterator[list[str]]:
    for case, published in product(WU_HE, MODES):
        rate, slow = gdr(case, published)
        sides = slow, marquardt(case, published)
        yield [
            f"{case.name}, {MODES[published]}",
            number(rate),
            *(spread(each.lowest for each in side) for side in sides),
            spread(times_lower(case, published)),
            *(spread(each.checking for each in side) for side in sides),
        ]


def _level_rows() -> Iterator[list[str]]:
    for case in WU_HE:
        for level in levels(case):
            row = [case.name, number(level)]
            for published in MODES:
                result = race(case, published, level)
                row += [
                    f"{spread(result.gdr, milliseconds)} at {number(result.rate)}",
                    spread(result.marquardt, milliseconds),
                    number(result.ratio),
                ]
            yield row


def _lines(case: Case) -> list[figures.Line]:
    return [
        figures.Line(f"{name}, {mode}", runs, colour, dashed=not published)
        for published, mode in MODES.items()
        for colour, (name, runs) in enumerate(
            [("Marquardt", marquardt(case, published)), ("GDR", gdr(case, published).runs)]
        )
    ]


def main() -> list[Claim]:
    print_table(
        f"E after {GDR_ITERATIONS:,} iterations of GDR and {MARQUARDT_ITERATIONS} of Marquardt",
        ["Case", "GDR's rate", "GDR", "Marquardt", "Ratio", "GDR, checking rows", "Marquardt, checking rows"],
        _final_rows(),
    )
    print_table(
        "Milliseconds to each error, with GDR at its best rate for that error",
        [
            "Case",
            "E",
            *(c for mode in MODES.values() for c in (f"GDR, {mode}", f"Marquardt, {mode}", "Ratio")),
        ],
        _level_rows(),
    )
    figures.draw("wu-he", [figures.Panel(case.name, figures.SECONDS, _lines(case)) for case in WU_HE])
    return _claims()
