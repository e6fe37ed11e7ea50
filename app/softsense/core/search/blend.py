"""From the judged candidates to one estimator: the best, perhaps averaged with another kind, leaning on a plane."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from softsense.core.arrays import Matrix, Vector
from softsense.core.estimator import Estimator, hedged
from softsense.core.kernel import Kernel
from softsense.core.lesson import Learnt
from softsense.core.network import Network
from softsense.core.novelty import Novelty
from softsense.core.plan import thinned
from softsense.core.regressor import Ensemble, Regressor
from softsense.core.search.candidates import Result
from softsense.core.search.linear import ridge_fit
from softsense.core.search.part import Fit, Part
from softsense.core.search.stage import Stage

# A curved model must lower the error by this share to be worth not being an equation.
CURVED_GAIN = 0.02
# So must the average of two kinds, to be worth evaluating both.
PAIR_GAIN = 0.005
FOLD_NETWORKS = 5
QUORUM = 0.4
HEDGE_RIDGE = 0.03
HEDGE_STARTS = (0.25, 0.5, 1.0, 2.0, 4.0)
HEDGE_COST = 0.01


@dataclass(frozen=True)
class Blend:
    members: Sequence[Result]
    held_out: Vector
    hedge_from: float | None = None

    def fit(self, stage: Stage, more: Callable[[], bool]) -> Learnt:
        """On all the trusted rows of this stage, which selects its features anew.

        Further fits are averaged in while `more` says so.
        """
        part = stage.part(np.arange(len(stage.actual)), final=True)
        groups = [_final_fits(member, stage, part, more) for member in self.members]
        fits = [(fit, 1 / (len(groups) * len(group))) for group in groups for fit in group]
        features = sorted({feature for fit, _ in fits for feature in fit.features})
        estimator = Estimator(
            tuple(stage.bank.scales[feature] for feature in features),
            stage.target_scale,
            _average(fits, features),
            _novelty(part, features),
            stage.log_top,
            ridge_fit(part, features, HEDGE_RIDGE).regressor.plane if self.hedge_from else None,
            self.hedge_from or 1.0,
        )
        return Learnt(stage.bank.subset(features), estimator, stage.bank.rows[part.rows])


def choose(stage: Stage, results: Sequence[Result]) -> Blend:
    def best_of(*kinds: str) -> Result | None:
        return min((r for r in results if r.candidate.kind in kinds), key=lambda r: r.score, default=None)

    straight, network, kernel = best_of("lasso", "ridge", "pls"), best_of("network"), best_of("kernel")
    curved = best_of("network", "kernel")
    assert straight
    if curved is None or curved.score > (1 - CURVED_GAIN) * straight.score:
        return Blend([straight], straight.held_out)
    blend = Blend([curved], curved.held_out)
    if network and kernel:
        pair = Blend([network, kernel], (network.held_out + kernel.held_out) / 2)
        together = replace(curved, rmse=stage.rmse(pair.held_out), inputs=max(network.inputs, kernel.inputs))
        blend = pair if together.score < (1 - PAIR_GAIN) * curved.score else blend
    # Few blocks of time make the choice itself uncertain. Unless they clearly object, the plane gets a share.
    safer = Blend(
        [*blend.members, straight],
        (len(blend.members) * blend.held_out + straight.held_out) / (len(blend.members) + 1),
    )
    if stage.ordered and stage.rmse(safer.held_out) - stage.rmse(blend.held_out) < stage.doubt(
        safer.held_out, blend.held_out
    ):
        blend = safer
    # A plane that fades in could turn a gain's sign.
    return blend if stage.gain_signs else _hedge(stage, blend)


def _hedge(stage: Stage, blend: Blend) -> Blend:
    """The earliest hand-over to a plane that costs next to nothing on the held-out rows."""
    planes, novelties = [], []
    for fold, (part, rows) in enumerate(stage.folds):
        features = sorted({feature for member in blend.members for feature in member.fits[fold].features})
        planes.append(ridge_fit(part, features, HEDGE_RIDGE)(stage.bank, rows))
        novelties.append(_novelty(part, features)(stage.bank.at(features, rows)))
    plane, novelty = stage.gather(planes), stage.gather(novelties)
    blends = [
        Blend(blend.members, hedged(blend.held_out, plane, novelty, start), start) for start in HEDGE_STARTS
    ]
    errors = [stage.rmse(each.held_out) for each in blends]
    # Rows in time drift further from their past than the blocks do from each other.
    allowed = (1 + HEDGE_COST * stage.ordered) * min(errors)
    return next(each for each, error in zip(blends, errors, strict=True) if error <= allowed)


def _novelty(part: Part, features: list[int]) -> Novelty:
    return Novelty.learn(part.bank.at(features, thinned(part.rows, len(features))))


def _final_fits(member: Result, stage: Stage, part: Part, more: Callable[[], bool]) -> list[Fit]:
    """The fit to all rows, then one on each fold's choice of features, which evens out the luck of the selection.

    An input that few folds chose is not worth an instrument, so the first fit's inputs stand in for it.
    """
    candidate, groups = member.candidate, stage.bank.groups

    def fit_to(part: Part, features: list[int]) -> Fit:
        return next(islice(candidate.path(part, features), member.step, None))

    fits = [fit_to(part, candidate.choose(part))]
    if candidate.kind == "kernel":
        return fits
    chosen, votes = fits[0].features, Counter(g for fit in member.fits for g in set(groups[fit.features]))
    kept = {*groups[chosen], *(group for group, count in votes.items() if count >= QUORUM * len(member.fits))}
    # Networks also gain from seeing different rows, and are too costly to have one for every fold.
    pairs = [(part, fit) for fit in member.fits]
    if candidate.kind == "network":
        folds = stage.folds[:: len(stage.folds) // FOLD_NETWORKS]
        found = member.fits[:: len(member.fits) // FOLD_NETWORKS]
        pairs = [(own, fit) for (own, _), fit in zip(folds, found, strict=False)]
    for own, fit in pairs:
        if not more():
            break
        features = [feature for feature in fit.features if groups[feature] in kept]
        if len(features) < len(fit.features):
            features += [feature for feature in chosen if groups[feature] not in groups[features]]
        fits.append(fit_to(own, features))
    return fits


def _average(fits: Sequence[tuple[Fit, float]], features: list[int]) -> Regressor:
    """One regressor on all the features, from fits and their shares. At most one fit has a kernel."""
    plane, members, kernel = np.zeros(len(features) + 1), defaultdict[Network, list[Matrix]](list), None
    for fit, share in fits:
        # Multiplying by this puts a fit's own features and bias in their places among all.
        spread = np.eye(len(features) + 1)[[*map(features.index, fit.features), -1]]
        plane += share * fit.regressor.plane @ spread
        for ensemble in fit.regressor.ensembles:
            first, *middle, last = ensemble.network.layers(ensemble.weights)
            layers = [layer.reshape(len(layer), -1) for layer in (first @ spread, *middle, share * last)]
            members[replace(ensemble.network, inputs=len(features))].append(np.hstack(layers))
        if own := fit.regressor.kernel:
            places = spread[:-1, :-1]
            kernel = Kernel(own.factors @ places, own.shape, places.T @ own.centres, share * own.weights)
    return Regressor(
        plane, tuple(Ensemble(network, np.vstack(rows)) for network, rows in members.items()), kernel
    )
