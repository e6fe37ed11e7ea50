"""A model as versioned JSON data. Nothing in it is ever run as code."""

from dataclasses import asdict
from typing import Any

import numpy as np

from softsense.core.model import Model, Tag
from softsense.core.network import Network
from softsense.core.scaling import Scale

VERSION = 1


def dump(model: Model) -> dict[str, Any]:
    return {
        "version": VERSION,
        "target": asdict(model.target),
        "inputs": [asdict(tag) for tag in model.inputs],
        "network": asdict(model.network),
        "weights": model.weights.tolist(),
        "untrained": model.untrained,
    }


def load(document: dict[str, Any]) -> Model:
    if document["version"] != VERSION:
        raise ValueError(f"The model has format version {document['version']}; this release reads {VERSION}.")
    network = document["network"]
    return Model(
        target=_tag(document["target"]),
        inputs=tuple(map(_tag, document["inputs"])),
        network=Network(**network | {"hidden": tuple(network["hidden"])}),
        weights=np.array(document["weights"], float),
        untrained=document["untrained"],
    )


def _tag(fields: dict[str, Any]) -> Tag:
    return Tag(fields["name"], fields["unit"], fields["low"], fields["high"], Scale(**fields["scale"]))
