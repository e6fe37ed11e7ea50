"""From an inference request's tensors to a sensor's predictions, and back."""

import math
from collections.abc import Mapping

import numpy as np
import orjson
from fastapi import Response

from softsense.api.inference import tensors
from softsense.api.inference.tensors import LENGTH_HEADER, Input, Wanted
from softsense.api.rows import check_count
from softsense.api.shortcut import Call
from softsense.core.arrays import Matrix
from softsense.errors import Invalid
from softsense.services.prediction_csv import in_a_cell
from softsense.services.predictions import LISTED, keys_for
from softsense.services.sensors.live import Live
from softsense.settings import Settings

OUTPUTS = {"value": "FP64", "lower": "FP64", "upper": "FP64", "status": "BYTES"}
ON_REQUEST = {"raw": "FP64", "reasons": "BYTES"}
USUAL = [Wanted(name=name) for name in OUTPUTS]


def infer(call: Call, name: str, sensor: Live) -> Response:
    headers = dict(call.scope["headers"])
    if headers.get(b"content-encoding", b"identity") != b"identity":
        raise Invalid("Compressed requests are not read. Send it without Content-Encoding.")
    request, inputs = tensors.read(call.body, headers.get(LENGTH_HEADER.lower().encode()))
    predicted = sensor.predict_columns(_values(inputs, sensor.sources, call.service.settings))
    (value, lower, upper, raw), statuses = predicted.settled()
    columns = {"value": value, "lower": lower, "upper": upper, "status": statuses, "raw": raw}
    outputs, blobs = [], []
    for wanted in request.outputs or USUAL:
        if (datatype := (OUTPUTS | ON_REQUEST).get(field := wanted.name)) is None:
            raise Invalid(f"There is no output {field[:80]!r}. There are {', '.join(OUTPUTS | ON_REQUEST)}.")
        binary = wanted.parameters.binary_data if wanted.parameters else None
        if binary is None:
            binary = bool(request.parameters and request.parameters.binary_data_output)
        if field == "reasons":
            columns[field] = [in_a_cell(predicted.reasons.get(row, ())) for row in range(len(value))]
        output, blob = tensors.encode(field, datatype, columns[field], binary)
        outputs.append(output)
        blobs += [blob] * binary
    answer = {"model_name": name, "model_version": str(sensor.version), "outputs": outputs}
    text = orjson.dumps(
        answer if request.id is None else answer | {"id": request.id}, option=orjson.OPT_SERIALIZE_NUMPY
    )
    if not blobs:
        return Response(text, media_type="application/json")
    return Response(
        b"".join([text, *blobs]), 200, {LENGTH_HEADER: str(len(text))}, "application/octet-stream"
    )


def _values(
    inputs: Mapping[str, tuple[Input, memoryview | None]], tags: list[str], settings: Settings
) -> Matrix:
    keys = keys_for(tags, [inputs])
    if None not in keys:
        chosen = [inputs[key] for key in keys if key is not None]
        counts = {math.prod(tensor.shape) for tensor, _ in chosen}
        if len(counts) > 1 or any(tensor.shape[1:] not in ([], [1]) for tensor, _ in chosen):
            raise Invalid("Each tag's tensor must have the shape [rows] or [rows, 1], with the same rows.")
        check_count(min(counts), settings)
        return np.array([tensors.decode(*given).ravel() for given in chosen])
    (tensor, raw), *others = inputs.values()
    # A tensor under one tag's name is that tag, whatever its length.
    if others or any(keys) or tensor.shape[-1:] != [len(tags)]:
        absent = ", ".join([repr(tag) for tag, key in zip(tags, keys, strict=True) if key is None][:LISTED])
        raise Invalid(
            f"No tensor has the input {absent}. Send one for each tag, or a single one of shape [rows, {len(tags)}] "
            "in the order of the model's metadata."
        )
    check_count(math.prod(tensor.shape[:-1]), settings)
    return np.ascontiguousarray(tensors.decode(tensor, raw).reshape(-1, len(tags)).T)
