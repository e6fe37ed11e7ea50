"""One search from start to end."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from softsense.core.arrays import Rows
from softsense.core.lesson import Learnt, Lesson, Trial
from softsense.core.metrics import score
from softsense.core.plan import Plan, thinned
from softsense.core.search import SEARCHES, SearchOptions, bank, blend, candidates, distrust, leaks, staging
from softsense.core.search.candidates import Candidate, Result
from softsense.core.search.networks import NetworkChoices
from softsense.core.search.stage import Stage
from softsense.core.solvers.base import Stop
from softsense.core.training import Interrupted, Record, Watch

# Of `max_seconds`, the shares by which each step ends.
STAGING_SHARE, JUDGING_SHARE, FITTING_SHARE, REFITTING_SHARE = 0.5, 0.65, 0.75, 0.9
STAGED_PROGRESS, JUDGED_PROGRESS = 0.2, 0.85


class Journal:
    """The search's clock and history. An iteration is a candidate, and the errors are those of the best so far."""

    def __init__(self, watch: Watch, seconds: float | None) -> None:
        self.watch, self.stop = watch, Stop.CONVERGED
        self.results: list[Result] = []
        self._began, self._seconds = watch.clock(), seconds or math.inf

    @contextmanager
    def until(self, share: float) -> Iterator[None]:
        """Leaves the block early once this share of the time is spent."""
        self.watch.deadline = self._began + share * self._seconds
        try:
            yield
        except Interrupted as interruption:
            if interruption.stop is Stop.CANCELLED:
                raise
            self.stop = interruption.stop
        finally:
            self.watch.deadline = math.inf

    def before(self, share: float) -> bool:
        """Whether less than this share of the time is spent. If not, that is why the search stops."""
        if self.watch.clock() > self._began + share * self._seconds:
            self.stop = Stop.MAX_SECONDS
            return False
        return True

    def judge(self, stage: Stage, candidate: Candidate) -> None:
        if not self.results:
            self._record(*[float(stage.actual[stage.trusted].std())] * 2)
        self.results.append(min(candidates.judge(stage, candidate), key=lambda result: result.score))
        best, (part, _) = min(self.results, key=lambda result: result.rmse), stage.folds[0]
        fitted = stage.restore(best.fits[0](stage.bank, part.rows))
        self._record(score(fitted, stage.actual[part.rows]).rmse or 0.0, best.rmse)

    def _record(self, train: float, held_out: float) -> None:
        self.watch.history.append(
            Record(len(self.results), self.watch.clock() - self._began, train, held_out)
        )


def learn(plan: Plan, watch: Watch) -> Lesson:
    examples, recipe, kinds = plan.examples, plan.recipe, SEARCHES[plan.recipe.method].kinds
    options = recipe.options if isinstance(recipe.options, SearchOptions) else SearchOptions()
    journal = Journal(watch, recipe.max_seconds)
    stopped = distrust.stopped(plan, plan.split.train) & options.distrust
    rows = plan.split.train[~stopped]
    left_out = {} if examples.named else _leaks(plan, rows)
    sources = [source for source in examples.sources if source not in left_out]

    stages = staging.stages(plan, sources, rows, options, "network" in kinds, watch.checkpoint)
    stage = next(stages)
    with journal.until(STAGING_SHARE):
        for better in stages:
            stage, watch.progress = better, watch.progress + STAGED_PROGRESS / 4
    first, *others = candidates.linear_candidates(stage, kinds)
    choices = NetworkChoices(recipe.hidden, recipe.activation, recipe.weight_decay, recipe.max_iterations)
    journal.judge(stage, first)
    with journal.until(JUDGING_SHARE):
        for candidate in others:
            watch.checkpoint()
            journal.judge(stage, candidate)
        curved = list(candidates.curved_candidates(stage, kinds, choices))
        for done, candidate in enumerate(curved, 1):
            journal.judge(stage, candidate)
            watch.progress = STAGED_PROGRESS + (JUDGED_PROGRESS - STAGED_PROGRESS) * done / len(curved)

    def more(share: float) -> bool:
        # A method that is chosen for its equation keeps to one fit, which has fewer terms.
        return "network" in kinds and journal.before(share)

    chosen = blend.choose(stage, journal.results)
    held_out = stage.restore(chosen.held_out)
    if options.distrust:
        # The best model has the last word on the rows that the sketch distrusted.
        stage = staging.cleaned(replace(stage, trusted=np.ones_like(stage.trusted)), held_out)
    learnt, trusted = chosen.fit(stage, partial(more, FITTING_SHARE)), stage.trusted
    features = examples.features(learnt.features, stage.bank.rows[trusted])

    def again(rows: Rows) -> Learnt:
        # A logarithm chosen on the training rows cannot take a later result of zero.
        rows = rows[examples.actual[rows] > 0] if stage.log else rows
        made = bank.extend(stage.bank, examples, staging.spread_over(rows, len(stage.bank.z)))
        wider = replace(
            stage, bank=made, actual=examples.actual[made.rows], trusted=np.ones(len(made.rows), bool)
        )
        return replace(chosen.fit(wider, partial(more, REFITTING_SHARE)), rows=rows)

    distrusted = dict.fromkeys(plan.split.train[stopped].tolist(), "The unit looks stopped.") | {
        row: f"The other rows suggest {estimate:.4g}."
        for row, estimate in zip(stage.bank.rows[~trusted].tolist(), held_out[~trusted], strict=True)
    }
    trials = [
        Trial(
            r.candidate.kind,
            r.fits[0].setting,
            r.inputs,
            r.rmse,
            any(r is member for member in chosen.members),
        )
        for r in journal.results
    ]
    return Lesson(
        replace(learnt, rows=np.setdiff1d(rows, list(distrusted))),
        learnt.estimator.misses(features, held_out[trusted], stage.actual[trusted]),
        again,
        journal.stop,
        1 + [trial.chosen for trial in trials].index(True),
        score(held_out[trusted], stage.actual[trusted]),
        trials,
        distrusted,
        left_out,
        (stage.bank.rows, held_out),
    )


def _leaks(plan: Plan, rows: Rows) -> dict[str, str]:
    # Neighbouring rows, since one check is for the previous value.
    rows, examples = rows[: len(thinned(rows, len(plan.columns)))], plan.examples
    found = leaks.find(examples.sources, plan.matrix(rows), examples.actual[rows], examples.target_place)
    return {source: why for source, why in found.items() if source not in examples.inputs.formulas}
