"""A job's inputs, formulas and filters, resolved against a dataset's columns."""

from dataclasses import dataclass

from softsense.core import formula
from softsense.core.formula import Formula, Tree
from softsense.errors import Invalid
from softsense.services.datasets import Dataset
from softsense.services.job_request import JobRequest
from softsense.services.targets import find_column, flaw
from softsense.tables.names import names_like


@dataclass(frozen=True)
class Inputs:
    tags: list[str]
    flaws: dict[str, str]
    """The columns that are left out, and why."""
    formulas: dict[str, Formula]
    filters: list[Formula]
    gain_signs: dict[str, int]

    @property
    def computed_from(self) -> list[str]:
        """The tags that the formulas and filters use."""
        return [tag for each in (*self.formulas.values(), *self.filters) for tag in each.tags]


def resolve(dataset: Dataset, target: str, request: JobRequest) -> Inputs:
    names = {column.name for column in dataset.columns}
    formulas: dict[str, Formula] = {}

    def tag(name: str, role: str) -> str:
        if name in names or name == target:
            return name
        return (
            target
            if names_like(name, [target]) and target not in names
            else find_column(dataset, name, role).name
        )

    def term(name: str) -> Tree:
        return formulas[name].tree if name in formulas else tag(name, "name")

    for name, text in request.formulas.items():
        if not name.strip() or names_like(name, [target, *names]):
            raise Invalid(f"The formula {name!r} needs a name of its own, which no column has.")
        formulas[name] = formula.parse(text, term)
        if target in formulas[name].tags:
            raise Invalid(
                f"The formula {name!r} uses the target {target!r}, which is unknown online. Remove it."
            )
    filters = [formula.parse(text, term, condition=True) for text in request.filters]

    signs: dict[str, int] = {
        n if n in formulas else tag(n, "tag"): sign for n, sign in request.gain_signs.items()
    }
    for name, made in formulas.items():
        for signed in signs.keys() & made.tags:
            raise Invalid(
                f"The gain of {signed!r} also runs through the formula {name!r}. Give the sign to that."
            )
    flaws = {c.name: reason for c in dataset.columns if c.name != target and (reason := flaw(c))}
    if request.inputs is None:
        # Beside a lab file, a tag of the lab's name is the historian's copy of its earlier results.
        skipped = {target, *flaws, *([] if target in names else names_like(target, list(names)))}
        return Inputs(
            [c.name for c in dataset.columns if c.name not in skipped], flaws, formulas, filters, signs
        )
    tags = [tag(name, "input") for name in request.inputs if name not in formulas]
    if target in tags:
        raise Invalid(f"The target {target!r} is among the inputs. Remove it from `inputs`.")
    if len(set(tags)) < len(tags):
        raise Invalid("A column is named twice in `inputs`. Name each once.")
    for name in flaws.keys() & tags:
        raise Invalid(f"The input {name!r} {flaws[name]}. Remove it from `inputs`.")
    return Inputs(tags, {}, formulas, filters, signs)
