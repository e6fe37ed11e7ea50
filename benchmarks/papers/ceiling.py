"""Wu and He's ceiling on the damping, against plain Marquardt, which stops when no step lowers E."""

from collections.abc import Iterator
from itertools import product

from benchmarks.papers import figures
from benchmarks.papers.cases import CRAMPED, WU_HE, Case
from benchmarks.papers.cells import spread
from benchmarks.papers.claims import Claim, claim, finding
from benchmarks.papers.runs import MODES, Run, over_seeds, run
from benchmarks.papers.wu_he import PAPER
from benchmarks.report import print_table

CASES = (*WU_HE, *CRAMPED)
ITERATIONS = 500
# The paper gives no value. The first is our default.
CEILINGS = {"1e10": 1e10, "1": 1.0, "0.01": 0.01}
# A ceiling below the first damping would lower it, and the runs would part for that reason alone.
FIRST_DAMPING = min(CEILINGS.values())
# Two final errors differ if one is more than this many times the other.
MARGIN = 1.01


def _runs(case: Case, published: bool, **options: float) -> list[Run]:
    return over_seeds(
        lambda seed: run(case, "marquardt", published, ITERATIONS, seed, damping=FIRST_DAMPING, **options)
    )


def plain(case: Case, published: bool) -> list[Run]:
    return _runs(case, published, rounds=0)


def capped(case: Case, published: bool, ceiling: float) -> list[Run]:
    return _runs(case, published, max_damping=ceiling)


def _stuck(each: Run) -> bool:
    return len(each.errors) <= ITERATIONS


def _lower(one: Run, other: Run) -> bool:
    return one.lowest * MARGIN < other.lowest


def _escapes(published: bool) -> str:
    """Judged at whichever ceiling frees the most runs."""
    freed = {
        name: [
            _lower(on, off)
            for case in CASES
            for off, on in zip(plain(case, published), capped(case, published, ceiling), strict=True)
            if _stuck(off)
        ]
        for name, ceiling in CEILINGS.items()
    }
    best = max(freed.values(), key=sum)
    counts = ", ".join(f"{sum(wins)} at {name}" for name, wins in freed.items())
    evidence = f"of {len(best)} stuck runs, it frees {counts}"
    return finding(evidence, whole=2 * sum(best) > len(best), part=any(best))


def _rows() -> Iterator[list[object]]:
    for case, published in product(CASES, MODES):
        off = plain(case, published)
        row = [f"{case.name}, {MODES[published]}", sum(map(_stuck, off)), spread(each.lowest for each in off)]
        for ceiling in CEILINGS.values():
            on = capped(case, published, ceiling)
            lower, higher = sum(map(_lower, on, off)), sum(map(_lower, off, on))
            row.append(f"{spread(each.lowest for each in on)}; {lower} lower, {higher} higher")
        yield row


def _lines(case: Case, published: bool) -> list[figures.Line]:
    """Each is thinner than the one before, because they often coincide."""
    sides = {"No ceiling": plain(case, published)}
    sides |= {f"Ceiling {name}": capped(case, published, ceiling) for name, ceiling in CEILINGS.items()}
    return [
        figures.Line(name, runs, place, width=6.5 - 1.75 * place)
        for place, (name, runs) in enumerate(sides.items())
    ]


def main() -> list[Claim]:
    print_table(
        f"E after up to {ITERATIONS} iterations, and the seeds that end lower or higher with a ceiling",
        ["Case", "Stuck seeds", "No ceiling", *(f"Ceiling {name}" for name in CEILINGS)],
        _rows(),
    )
    panels = [
        figures.Panel(f"{case.name}\n{mode}", figures.ITERATIONS, _lines(case, published))
        for published, mode in MODES.items()
        for case in (WU_HE[0], *CRAMPED)
    ]
    figures.draw("ceiling", panels)
    return [claim(PAPER, "A ceiling on the damping leads out of a local minimum", _escapes)]
