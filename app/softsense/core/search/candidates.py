"""The candidates, and judging each by the rows that it did not see."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from softsense.core.arrays import Vector
from softsense.core.search import Kind, kernels, linear
from softsense.core.search.curved import curved_features
from softsense.core.search.networks import NetworkChoices, network_path, units_for
from softsense.core.search.part import MAX_FEATURES, Fit, Part
from softsense.core.search.stage import Stage

SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, MAX_FEATURES)
ALL_FEATURES = 32
# The most units in the first layer, and whether one more unit squashes their sum, as a purity saturates.
SHAPES = [(2, False), (2, True), (6, False), (20, False)]
# Each input is an instrument that can fail, so twice as many must lower the error by about 3%.
THRIFT = 0.04
# A path of costly fits ends once this many in a row have not helped.
PATIENCE = 2
# A kernel takes rows to be independent, which rows in time order are only if they are few and far between.
MAX_ORDERED_KERNEL_ROWS = 1_500


@dataclass(frozen=True)
class Candidate:
    kind: Kind
    choose: Callable[[Part], list[int]]
    path: Callable[[Part, list[int]], Iterator[Fit]]
    """Fits from the most restrained to the freest, the same in number and order on any part."""

    def fits(self, part: Part) -> Iterator[Fit]:
        return self.path(part, self.choose(part))


@dataclass(frozen=True)
class Result:
    """A candidate at one step of its path."""

    candidate: Candidate
    step: int
    fits: Sequence[Fit]
    """One for each fold."""
    held_out: Vector
    rmse: float
    inputs: float

    @property
    def score(self) -> float:
        return float(self.rmse * self.inputs**THRIFT)


def linear_candidates(stage: Stage, kinds: Sequence[Kind]) -> Iterator[Candidate]:
    count = len(stage.bank.z)
    wide = partial(Part.widened, count=linear.LASSO_FEATURES)
    if "lasso" in kinds:
        yield Candidate("lasso", wide, linear.lasso_path)
    for choose in (*(partial(Part.first, count=size) for size in SIZES if size < count), wide):
        if "ridge" in kinds:
            yield Candidate("ridge", choose, linear.ridge_path)
        if "pls" in kinds:
            yield Candidate("pls", choose, linear.pls_path)


def curved_candidates(stage: Stage, kinds: Sequence[Kind], choices: NetworkChoices) -> Iterator[Candidate]:
    if "network" not in kinds:
        return
    rows, count = len(stage.actual), len(stage.bank.z)
    sets: list[Callable[[Part], list[int]]] = [cache(curved_features)]
    if count <= ALL_FEATURES:
        sets.append(lambda part: list(range(count)))
    else:
        sets.append(partial(Part.first, count=min(16, rows // 20 + 2)))
    tried = set()
    for most_units, squash in SHAPES[:1] if choices.hidden else SHAPES[:-1] if stage.ordered else SHAPES:
        for choose in sets:
            # With few rows or inputs, several candidates come to the same networks.
            chosen = [(part, choose(part)) for part, _ in stage.folds]
            key = squash, *((min(units_for(part, own), most_units), *sorted(own)) for part, own in chosen)
            if key not in tried:
                tried.add(key)
                path = partial(network_path, most_units=most_units, squash=squash, choices=choices)
                yield Candidate("network", choose, path)
    if not (stage.gain_signs or choices.hidden or (stage.ordered and rows > MAX_ORDERED_KERNEL_ROWS)):
        tuned: kernels.Tuned = {}
        for choose in sets:
            yield Candidate("kernel", choose, partial(kernels.kernel_path, tuned=tuned))


def judge(stage: Stage, candidate: Candidate) -> Iterator[Result]:
    best, stale = np.inf, 0
    for step, fits in enumerate(zip(*(candidate.fits(part) for part, _ in stage.folds), strict=True)):
        held_out = stage.gather(
            [fit(stage.bank, rows) for fit, (_, rows) in zip(fits, stage.folds, strict=True)]
        )
        inputs = float(np.mean([len(set(stage.bank.groups[fit.features].tolist())) for fit in fits]))
        yield (result := Result(candidate, step, fits, held_out, stage.rmse(held_out), inputs))
        best, stale = min(best, result.rmse), 0 if result.rmse < 1.002 * best else stale + 1
        if stale >= PATIENCE and candidate.kind == "network":
            return
