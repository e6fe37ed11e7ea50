import json
import math
import os
import random

import numpy as np
import pytest

from softsense.api.inference import tensors
from softsense.errors import Invalid

# For a longer search, raise it.
CASES = int(os.environ.get("FUZZ_CASES", 2_000))
ODD = [None, True, -1, 0, 1.5, 2**31 - 1, 2**64, "", "3", "BYTES", [], [[]], [0, 2**31 - 1], [[1], 2], {}]


@pytest.mark.parametrize("long_bytes", [0, tensors.LONG_BYTES])
def test_tensors_are_read_exactly_and_damaged_ones_are_read_or_refused(long_bytes, monkeypatch):
    monkeypatch.setattr(tensors, "LONG_BYTES", long_bytes)
    rng, refused = random.Random(0), 0
    for _ in range(CASES):
        sent, inputs, blobs = {}, [], b""
        for name in "abc"[: rng.randint(1, 3)]:
            datatype, dtype = rng.choice(list(tensors.DATATYPES.items()))
            shape = [rng.randrange(4) for _ in range(rng.randrange(3))]
            raw = rng.randbytes(math.prod(shape) * dtype.itemsize)
            sent[name] = values = np.frombuffer(raw, dtype).reshape(shape)
            inputs.append({"name": name, "datatype": datatype, "shape": shape})
            if rng.random() < 0.6:
                inputs[-1]["parameters"], blobs = {"binary_data_size": len(raw)}, blobs + raw
            else:
                inputs[-1]["data"] = rng.choice([np.atleast_1d(values), values.ravel()]).tolist()
        if (harm := rng.choice([None, "field", "bytes", "length"])) == "field":
            place = rng.choice(inputs)
            place = rng.choice([place, place.get("parameters", place)])
            place[rng.choice(list(place))] = rng.choice(ODD)
        text = json.dumps({"inputs": inputs}).encode()
        body, length = bytearray(text + blobs), len(text) + (harm == "length") * rng.randint(-9, 9)
        if harm == "bytes":
            start = rng.randrange(len(body))
            body[start : start + rng.randrange(3)] = rng.randbytes(rng.randrange(3))
        try:
            read = tensors.read(bytes(body), b"%d" % length)[1]
            found = {name: tensors.decode(*given) for name, given in read.items()}
        except Invalid:
            assert harm, text
            refused += 1
            continue
        for name, values in found.items():
            assert (values.dtype, list(values.shape)) == (float, read[name][0].shape)
            if not harm:
                assert str(values.tolist()) == str(np.array(sent[name].tolist(), float).tolist())
    assert refused > CASES / 4


def test_a_long_request_is_read_as_a_short_one_is():
    def outcome(text):
        try:
            request, inputs = tensors.read(text.encode(), None)
            cells = [tensors.decode(*given).tolist() for given in inputs.values()]
            return str((request.model_dump(exclude={"inputs"}), cells))
        except Invalid as error:
            return str(error)

    rng = random.Random(0)
    for _ in range(CASES):
        cells = [rng.choice([rng.gauss(0, 1e3)] * 60 + [7, math.nan, [1], [1, 2], *ODD]) for _ in range(4)]
        data = rng.choice([cells, cells, [cells[:2], cells[2:]], [cells[:1], cells[1:]]])
        tensor = {"name": "x", "datatype": "FP64", "shape": [2, 2], "data": data}
        wanted = {"name": "value", "parameters": {"binary_data": True}}
        request = {
            "id": "a",
            "parameters": {"binary_data_output": True},
            "inputs": [tensor],
            "outputs": [wanted],
        }
        place = rng.choice([request, tensor, {"none": 0}, {"none": 0}])
        place[rng.choice(list(place))] = rng.choice(ODD)
        text = json.dumps(rng.choice([request] * 100 + ODD))
        if rng.random() < 0.1:
            text = text.replace('"shape"', '"data": [1, 2, 3, 4], "shape"')
        assert outcome(text + " " * tensors.LONG_BYTES) == outcome(text), text


def test_a_list_among_the_numbers_moves_none_of_them():
    tensor = {"name": "x", "datatype": "FP64", "shape": [4], "data": [1, [], 3, [4, 5]]}
    _, inputs = tensors.read(json.dumps({"inputs": [tensor]}).encode() + b" " * tensors.LONG_BYTES, None)
    np.testing.assert_array_equal(tensors.decode(*inputs["x"]), [1, np.nan, 3, np.nan])
