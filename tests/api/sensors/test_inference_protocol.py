import json
import random

import jsonschema
import numpy as np
import pytest
import tritonclient.http as triton

from tests.harness import ROOT, TAGS
from tests.harness.api import answer
from tests.harness.sensors import Sensor

pytestmark = pytest.mark.stack("embedded")

VALUES = np.array([[100, 161, 10], [95, np.nan, 10.5], [104, 190, 9.5]])
ROWS = [dict(zip(TAGS, row, strict=True)) for row in VALUES.tolist()]


@pytest.fixture
def sensor(api):
    sensor = Sensor(api, api.model)
    sensor.act("set", value=1.5)
    sensor.url = f"{api.root}/v2/models/{sensor.name}"
    return sensor


@pytest.fixture
def client(service):
    with triton.InferenceServerClient(service.url.removeprefix("http://")) as client:
        yield client


def tensor(name, values, binary=True):
    given = triton.InferInput(name, list(values.shape), triton.np_to_triton_dtype(values.dtype))
    given.set_data_from_numpy(values, binary_data=binary)
    return given


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize("per_tag", [True, False])
def test_tritonclient_gets_the_sensors_predictions(sensor, client, binary, per_tag):
    by_tag = [tensor(tag, VALUES[:, place], binary) for place, tag in enumerate(TAGS)][::-1]
    unused = tensor("operator", np.array([b"note"], object), binary)
    inputs = [unused, *by_tag] if per_tag else [tensor("input-0", VALUES.astype(np.float32), binary)]
    result, expected = client.infer(sensor.name, inputs, request_id="7"), sensor.predict(ROWS)
    for output in ("value", "lower", "upper"):
        np.testing.assert_allclose(result.as_numpy(output), np.array([p[output] for p in expected], float))
    assert result.as_numpy("status").tolist() == [b"good", b"bad", b"uncertain"]
    assert result.get_response()["id"] == "7"


def test_tritonclient_reads_metadata_chosen_outputs_and_errors(sensor, client):
    assert client.is_server_live()
    assert client.is_server_ready()
    assert [
        client.is_model_ready(*which) for which in ((sensor.name, "1"), (sensor.name, "2"), ("none",))
    ] == [True, False, False]
    assert [tag["name"] for tag in client.get_model_metadata(sensor.name)["inputs"]] == TAGS
    wanted = [triton.InferRequestedOutput("reasons"), triton.InferRequestedOutput("raw", binary_data=False)]
    result = client.infer(sensor.name, [tensor("x", VALUES)], model_version="1", outputs=wanted)
    assert result.as_numpy("reasons").tolist() == [b"", b"missing (temp)", b"out_of_range (temp)"]
    assert result.get_output("raw")["data"] == [p["raw"] for p in sensor.predict(ROWS)]
    with pytest.raises(triton.InferenceServerException, match="'temp', 'pressure'"):
        client.infer(sensor.name, [tensor("feed", VALUES[:, 0])])


def test_answers_follow_the_published_schema(api, sensor):
    path = ROOT / ".venv/protocol/mlserver/rest/openapi/dataplane.json"
    if not path.exists():
        pytest.skip("`make test` fetches the schema")
    components = json.loads(path.read_text())["components"]
    # It also allows `bytes` there, which is no JSON type.
    components["schemas"]["TensorData"] = {"type": "array"}
    request = {"inputs": [{"name": "x", "datatype": "FP64", "shape": [1, 3], "data": [[100, 161, 10]]}]}
    answers = {
        "MetadataServerResponse": api.read(f"{api.root}/v2"),
        "MetadataModelResponse": api.read(f"{sensor.url}/versions/1"),
        "MetadataModelErrorResponse": answer(api.get(f"{api.root}/v2/models/none"), 404),
        "InferenceResponse": answer(
            api.post(f"{sensor.url}/infer", json=request | {"model_name": sensor.name})
        ),
        "InferenceErrorResponse": answer(api.post(f"{sensor.url}/infer", json={}), 400),
    }
    for name, body in answers.items():
        jsonschema.validate(body, {"$ref": f"#/components/schemas/{name}", "components": components})
        assert ("error" in body) == ("Error" in name)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"shape": [2, 3]}, "needs 6"),
        ({"shape": [3, 1]}, "[rows, 3]"),
        ({"shape": [2, 3], "data": [[1, 2], [3, 4], [5, 6]]}, "nested as [3, 2]"),
        ({"datatype": "BOOL"}, "numeric"),
        ({"parameters": {"binary_data_size": 24}}, "add up to"),
        ({"shape": [10**9, 3]}, "limit"),
    ],
)
def test_a_tensor_that_contradicts_itself_is_refused(api, sensor, fields, words):
    given = {"name": "x", "datatype": "FP64", "shape": [1, 3], "data": [100, 161, 10]} | fields
    response = api.post(f"{sensor.url}/infer", json={"inputs": [given]})
    assert response.status_code in (400, 413)
    assert words in response.json()["error"]


def test_no_damage_to_a_binary_request_breaks_the_server(api, sensor):
    body, length = triton.InferenceServerClient.generate_request_body([tensor("x", VALUES)])
    rng, statuses = random.Random(0), set()
    for _ in range(200):
        damaged, place = bytearray(body), rng.randrange(len(body))
        damaged[place : place + rng.choice([0, 1, 1, 9])] = rng.choice(
            [b"", b"9", b"-", b"\xff", b"null", b"[]"]
        )
        header = rng.choice([length] * 5 + [length + len(damaged) - len(body), -1, "x", 10**30])
        sent = api.post(
            f"{sensor.url}/infer",
            content=bytes(damaged),
            headers={"Inference-Header-Content-Length": str(header)},
        )
        statuses.add(sent.status_code)
    assert statuses == {200, 400}
