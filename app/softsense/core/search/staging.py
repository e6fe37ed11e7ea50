"""The choices that come before any candidate: which rows to trust, whether to use the past, and a logarithm."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from softsense.core.arrays import Rows, Vector
from softsense.core.errors import Untrainable
from softsense.core.examples import undelayed
from softsense.core.features import FeatureSet
from softsense.core.formula import Formula
from softsense.core.plan import Plan
from softsense.core.search import SearchOptions, bank, distrust
from softsense.core.search.folds import looks_ordered
from softsense.core.search.stage import Stage
from softsense.core.series import SECOND
from softsense.core.split import MIN_TRAIN_ROWS

MAX_CELLS = 16_000_000
MAX_ROWS = 30_000
# A bank too large for its rows first loses rows down to this many, and then inputs.
ENOUGH_ROWS = 3_000
MIN_SOURCES = 12
ROUNDS = 3
# A more elaborate stage must lower the squared error by this share, and by this many standard errors.
CLEAR_GAIN, CLEAR_ERRORS = 0.05, 1.5
MIN_SKEW, MIN_INPUT_SKEW = 0.5, 2.0


def spread_over(rows: Rows, features: int) -> Rows:
    """As many of the rows as a bank has room for, evenly spaced."""
    room = min(MAX_ROWS, max(ENOUGH_ROWS, MAX_CELLS // features))
    return rows if len(rows) <= room else rows[np.linspace(0, len(rows) - 1, room).astype(np.intp)]


def stages(
    plan: Plan,
    sources: list[str],
    rows: Rows,
    options: SearchOptions,
    transforms: bool,
    checkpoint: Callable[[], None],
) -> Iterator[Stage]:
    """Each stage that is the best so far, so that the caller can stop early. The first comes at once."""
    examples, recipe = plan.examples, plan.recipe

    def stage(features: FeatureSet, rows: Rows) -> Stage | None:
        rows = spread_over(rows, len(features.features))
        made = bank.build(examples, features, rows)
        if not len(made.z) or len(made.rows) < max(MIN_TRAIN_ROWS, len(rows) // 2):
            return None
        ordered = recipe.split.order == "time" and (bool(made.features.history_rows) or looks_ordered(made.z))
        trusted, actual = np.ones(len(made.rows), bool), examples.actual[made.rows]
        return Stage(made, actual, trusted, False, recipe.gain_signs, ordered, recipe.seed, checkpoint)

    def clean(stage: Stage | None) -> Stage | None:
        return cleaned(stage) if stage and options.distrust else stage

    best = stage(replace(examples.inputs, features=undelayed(sources)), rows)
    if best is None:
        raise Untrainable("Without the rows and spikes that look wrong, no input varies. Add rows or inputs.")
    yield best
    yield (best := clean(best) or best)
    if transforms and (logs := _logarithms(plan, sources, rows)):
        names = [logs[source].text if source in logs else source for source in sources]
        formulas = {**examples.inputs.formulas, **{formula.text: formula for formula in logs.values()}}
        logged = stage(replace(examples.inputs, features=undelayed(names), formulas=formulas), rows)
        if (best := _clearly_better(rival := clean(logged), best)) is rival:
            sources, examples = names, replace(examples, inputs=replace(examples.inputs, formulas=formulas))
            yield best
    reach = None if options.max_delay_seconds is None else round(options.max_delay_seconds * SECOND)
    if fine := bank.delayed(examples, sources, reach):
        room = max(
            MIN_SOURCES, MAX_CELLS * len(sources) // (len(fine.features) * min(len(rows), ENOUGH_ROWS))
        )
        if len(sources) > room and (
            rough := stage(
                bank.delayed(examples, sources, reach, coarse=True) or fine,
                rows[np.isin(rows, best.bank.rows[~best.trusted], invert=True)],
            )
        ):
            whole = rough.part(np.arange(len(rough.actual)))
            places = [*whole.sketch.features, *whole.widened(room)]
            kept = list(dict.fromkeys(rough.bank.features.features[place].source for place in places))[:room]
            fine = replace(
                fine, features=tuple(feature for feature in fine.features if feature.source in kept)
            )
        # Between dense tags and a lab a delay is expected. Elsewhere it must not be a fluke.
        yield (
            best := _clearly_better(
                clean(stage(fine, rows)), best, errors=0 if examples.labs else CLEAR_ERRORS
            )
        )
    if transforms and _wants_log(best.actual, MIN_SKEW):
        logged = replace(best, log=True, trusted=np.ones_like(best.trusted))
        yield _clearly_better(clean(logged), best, gain=0)


def _wants_log(values: Vector, skew: float) -> bool:
    return bool(values.min() > 0 and _skew(values) > max(skew, 1.5 * abs(_skew(np.log(values)))))


def _skew(values: Vector) -> float:
    return float(np.mean((values - values.mean()) ** 3) / (values.std() ** 3 + 1e-300))


def _logarithms(plan: Plan, sources: list[str], rows: Rows) -> dict[str, Formula]:
    """For the positive tags that span decades, most of whose rows would otherwise lie in one corner."""
    examples, found = plan.examples, {}
    for tag in set(sources) - set(examples.inputs.formulas) - set(plan.recipe.gain_signs):
        if _wants_log(examples.present[tag][rows], MIN_INPUT_SKEW):
            found[tag] = Formula(f"log({tag})", ["log", tag])
    return found


def cleaned(stage: Stage, held_out: Vector | None = None) -> Stage:
    """Distrusts wild rows, by these estimates or the sketch's. A gross error hides smaller ones, hence rounds."""
    for _ in range(ROUNDS):
        trusted = stage.trusted & ~distrust.wild(
            stage.errors(stage.sketch if held_out is None else held_out), stage.trusted
        )
        if (
            (trusted == stage.trusted).all()
            or distrust.too_many(~trusted)
            or not np.ptp(stage.actual[trusted])
        ):
            break
        stage = replace(stage, trusted=trusted)
    return stage


def _clearly_better(
    rival: Stage | None, plain: Stage, *, gain: float = CLEAR_GAIN, errors: float = 0
) -> Stage:
    """The rival must lower the squared error by this share, and by so many standard errors."""
    if rival is None:
        return plain
    _, ours, theirs = np.intersect1d(plain.bank.rows, rival.bank.rows, return_indices=True)
    both = plain.trusted[ours] & rival.trusted[theirs]
    if both.sum() >= min(len(plain.actual), len(rival.actual)) / 2:
        before, after = (
            (s.sketch - s.actual)[rows[both]] ** 2 for s, rows in ((plain, ours), (rival, theirs))
        )
        doubt = (before - after).std() / len(before) ** 0.5
    else:
        # Each has kept its own share of a long file, so they have few rows in common, but each has many.
        before, after = ((s.sketch - s.actual)[s.trusted] ** 2 for s in (plain, rival))
        doubt = (before.var() / len(before) + after.var() / len(after)) ** 0.5
    needed = max(gain * before.mean(), errors * doubt)
    return rival if before.mean() - after.mean() > needed else plain
