"""From a job's request to a training plan. It runs on posting, to refuse early, and again on the worker."""

from dataclasses import dataclass

from softsense.core.errors import Untrainable
from softsense.core.plan import Plan, make_plan
from softsense.db import Database
from softsense.errors import Invalid
from softsense.services import columns, datasets
from softsense.services.datasets import ColumnSummary, Dataset
from softsense.services.job_request import JobRequest
from softsense.tables import Note
from softsense.tables.names import find_name


@dataclass(frozen=True)
class Preparation:
    plan: Plan
    units: dict[str, str | None]
    notes: list[Note]


def prepare(db: Database, request: JobRequest) -> Preparation:
    dataset = datasets.get(db, request.dataset_id)
    summaries = {column.name: column for column in dataset.columns}
    target = find_name(request.target, list(summaries), "target")
    if flaw := _flaw(summaries[target], dataset):
        raise Invalid(f"The target {target!r} {flaw}. Choose a column of numbers that vary.")
    inputs, notes = _choose_inputs(dataset, target, request.inputs)
    try:
        plan = make_plan(
            {n: s.values for n, s in columns.each_series(db, dataset, [target, *inputs])},
            target,
            inputs,
            request.recipe(),
        )
    except Untrainable as error:
        raise Invalid(str(error)) from None
    if dropped := dataset.rows - sum(map(len, vars(plan.split).values())):
        message = f"{dropped:,} of {dataset.rows:,} rows lack the target or an input and are left out."
        notes.append(Note("rows_left_out", None, message))
    return Preparation(plan, {name: column.unit for name, column in summaries.items()}, notes)


def _choose_inputs(dataset: Dataset, target: str, wanted: list[str] | None) -> tuple[list[str], list[Note]]:
    others = {column.name: _flaw(column, dataset) for column in dataset.columns if column.name != target}
    if wanted is None:
        if all(others.values()):
            raise Invalid(f"No column but {target!r} holds numbers that vary. Upload the tags with it.")
        notes = [
            Note("input_left_out", name, f"{name} {flaw}, so it is not an input.")
            for name, flaw in others.items()
            if flaw
        ]
        return [name for name, flaw in others.items() if not flaw], notes

    names = [target, *others]
    inputs = list(
        dict.fromkeys(name if name in others else find_name(name, names, "input") for name in wanted)
    )
    if target in inputs:
        raise Invalid(f"The target {target!r} is among the inputs. Remove it from `inputs`.")
    if len(inputs) < len(wanted):
        raise Invalid("A column is named twice in `inputs`. Name each once.")
    for name in inputs:
        if others[name]:
            raise Invalid(f"The input {name!r} {others[name]}. Remove it from `inputs`.")
    return inputs, []


def _flaw(column: ColumnSummary, dataset: Dataset) -> str | None:
    if not column.count:
        return f"holds only text or empty cells in its {dataset.rows:,} rows"
    if column.min == column.max:
        return f"is constant, at {column.min:g}, in all {column.count:,} rows that have it"
    return None
