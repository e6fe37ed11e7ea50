"""From a job's request to a training plan. It runs on posting, to refuse early, and again on the worker."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from softsense.core import screening
from softsense.core.arrays import Vector
from softsense.core.errors import Untrainable
from softsense.core.examples import Examples, undelayed
from softsense.core.features import FeatureSet, History, Mask
from softsense.core.plan import Plan, make_plan
from softsense.core.series import SECOND, Series, spacing
from softsense.db import Database
from softsense.errors import Invalid
from softsense.services import columns, datasets, inputs, targets
from softsense.services.datasets import Dataset
from softsense.services.inputs import Inputs
from softsense.services.job_request import JobRequest
from softsense.services.targets import Target
from softsense.services.times import ticks
from softsense.tables import Note

# A target this many times sparser than its tags is a lab.
LAB_SPARSENESS = 3
MAX_AVERAGE = 60


@dataclass(frozen=True)
class Preparation:
    plan: Plan
    notes: list[Note]


def prepare(db: Database, request: JobRequest) -> Preparation:
    try:
        dataset = datasets.get(db, request.dataset_id)
        target = targets.load(db, dataset, request)
        chosen = inputs.resolve(dataset, target.column.name, request)
        examples, notes = _examples(db, dataset, target, chosen, request)
        plan = make_plan(examples, replace(request.recipe(), gain_signs=chosen.gain_signs))
    except Untrainable as error:
        raise Invalid(str(error)) from None
    return Preparation(plan, notes + _left_out(plan.left_out, examples.labs))


def _examples(
    db: Database, dataset: Dataset, target: Target, chosen: Inputs, request: JobRequest
) -> tuple[Examples, list[Note]]:
    name = target.column.name
    tags = [tag for tag in dict.fromkeys(chosen.tags + chosen.computed_from) if tag != name]
    series, present = _load(db, dataset, tags, target, request)

    wanted, reasons = ~np.isnan(target.actual), {}
    if request.lab_dataset_id is None and target.column.missing < len(wanted) / 2:
        reasons["lack the target"] = int((~wanted).sum())
    tests = {"lie in a period that `exclude` names": _outside(dataset, target, request)}
    for condition in chosen.filters:
        tests[f"fail the filter {condition.text}"] = condition.evaluate(present | {name: target.actual}) > 0
    for reason, passed in tests.items():
        reasons[reason] = int((wanted & ~passed).sum())
        wanted &= passed

    flaws = dict(chosen.flaws)
    if request.inputs is None and wanted.any():
        flaws |= _screen(dataset, {tag: series[tag] for tag in chosen.tags}, present, wanted)
    sources = [tag for tag in chosen.tags if tag not in flaws] + list(chosen.formulas)
    if not sources:
        raise Invalid(f"No column but {name!r} holds numbers that vary. Upload the tags with it.")

    # A filter on the target can only choose training rows: online there is no target to test.
    filters = tuple(condition for condition in chosen.filters if name not in condition.tags)
    features = FeatureSet(undelayed(sources), chosen.formulas, filters)
    clocks = {id(series[tag].times): series[tag].times for tag in features.tags}
    step = int(np.median([spacing(times) for times in clocks.values()]))
    labs = spacing(target.moments[~np.isnan(target.actual)]) >= LAB_SPARSENESS * step
    average = 1
    if labs and dataset.time:
        step = max(step, round(request.window_seconds * SECOND / MAX_AVERAGE))
        average = max(1, round(request.window_seconds * SECOND / step))
    names = [column.name for column in dataset.columns]
    examples = Examples(
        name,
        target.actual if wanted.all() else np.where(wanted, target.actual, np.nan),
        present,
        replace(features, step=step, timed=dataset.time is not None, average=average),
        History(target.moments, series) if dataset.time or request.sequence else None,
        labs or request.lab_dataset_id is not None,
        request.inputs is not None,
        len(set(sources) & set(names[: names.index(name)])) if name in names else None,
        {column.name: column.unit for column in (*dataset.columns, target.column)},
        reasons,
    )
    left_out = [
        Note("input_left_out", tag, f"{tag} {why}, so it is not an input.") for tag, why in flaws.items()
    ]
    return examples, target.notes + left_out


def _load(
    db: Database, dataset: Dataset, tags: list[str], target: Target, request: JobRequest
) -> tuple[dict[str, Series], dict[str, Vector]]:
    """Each tag's whole series, and its values at the target's moments."""
    own_clock = {column.name for column in dataset.columns if column.clock is not None}
    series, present = {}, {}
    for tag, values in columns.each_series(db, dataset, tags):
        hold = round(request.hold_seconds * SECOND) if request.hold_seconds else values.hold
        series[tag] = replace(
            values, hold=hold, linear=request.interpolation == "linear" and tag in own_clock
        )
        in_rows = target.rows is not None and tag not in own_clock
        present[tag] = values.values[target.rows] if in_rows else series[tag].at(target.moments)
    return series, present


def _outside(dataset: Dataset, target: Target, request: JobRequest) -> Mask:
    if request.exclude and not dataset.time:
        raise Invalid(f"`exclude` names times, and {dataset.name} has none. Use `filters` instead.")
    outside = np.ones(len(target.moments), bool)
    for period in request.exclude:
        first, last = np.searchsorted(target.moments, [ticks(period.start), ticks(period.end) + 1])
        outside[first:last] = False
    return outside


def _screen(
    dataset: Dataset, series: Mapping[str, Series], present: Mapping[str, Vector], wanted: Mask
) -> dict[str, str]:
    units = {column.name: column.unit for column in dataset.columns}
    flaws = {
        tag: why
        for tag, each in series.items()
        if (why := screening.tells_time(tag, units[tag], each.values, dataset.time is not None))
    }
    if len(flaws) == len(series):
        # Such as a calibration curve, whose one input is a ramp.
        flaws = {}
    for screen in (screening.too_sparse, screening.redundant):
        flaws |= screen({tag: present[tag] for tag in series if tag not in flaws}, wanted)
    return flaws


def _left_out(reasons: Mapping[str, int], labs: bool) -> list[Note]:
    kind = "labs" if labs else "rows"
    return [
        Note(f"{kind}_left_out", None, f"{count:,} {kind} {why}, and are left out.")
        for why, count in reasons.items()
    ]
