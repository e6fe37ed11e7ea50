"""A claim beside our findings, and the rules that turn measurements into verdicts."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from benchmarks.papers.cells import median, spread
from benchmarks.papers.runs import MODES
from benchmarks.report import print_table


class Claim(NamedTuple):
    """One finding for each of MODES."""

    paper: str
    text: str
    findings: Sequence[str]


def claim(paper: str, text: str, find: Callable[[bool], str]) -> Claim:
    return Claim(paper, text, [find(published) for published in MODES])


def finding(evidence: str, *, whole: bool, part: bool) -> str:
    return f"**{'Holds' if whole else 'Partly' if part else 'Does not hold'}**: {evidence}"


def by_ratio(ratios: Sequence[float], claimed: float) -> str:
    """Holds if the median is as large as claimed, and partly if it only points the same way."""
    return finding(f"{spread(ratios)} times", whole=median(ratios) >= claimed, part=median(ratios) > 1)


def by_count(wins: Iterable[bool], what: str) -> str:
    """Holds if every comparison is won, and partly if some are."""
    wins = list(wins)
    return finding(f"in {sum(wins)} of {len(wins)} {what}", whole=bool(wins) and all(wins), part=any(wins))


def print_claims(claims: Iterable[Claim]) -> None:
    print_table(
        "Each claim beside our result",
        ["Paper", "Claim", *map(str.capitalize, MODES.values())],
        ([paper, text, *findings] for paper, text, findings in claims),
    )
