"""Requests generated from the OpenAPI document, valid or not, get no 5xx and no answer that it does not describe."""

import os
from collections import Counter

import pytest

from softsense.services import keys
from tests.harness import TAGS, Service, plant_csv
from tests.harness.api import answer
from tests.harness.sensors import Sensor, ago, minutes

pytestmark = pytest.mark.slow

# For a longer search, raise it. The requests then differ from run to run.
EXAMPLES = int(os.environ.get("OPENAPI_EXAMPLES", 0))
USUAL_EXAMPLES = 12


def real_values(api):
    """New stored things, by the name of the parameter or field that takes each."""
    dataset = api.upload()
    model = api.train(dataset, method="linear")
    sensor, rows = Sensor(api, api.model), api.rows(limit=3)
    sensor.deploy(model), sensor.deploy(api.model)
    sensor.read(rows, minutes(3))
    sensor.lab("a", ago(seconds=30), 55)
    request = {"dataset_id": api.dataset["id"], "target": "rvp", "methods": ["linear", "pls"]}
    return {
        "dataset_id": dataset["id"],
        "dataset_ids": [dataset["id"], api.upload(plant_csv(50))["id"]],
        "model_id": api.train(method="linear")["id"],
        "job_id": model["job_id"],
        "comparison_id": answer(api.post("/comparisons", json=request), 202)["id"],
        "name": sensor.name,
        "version": "3",
        "sample_id": "a",
        "sampled_at": ago(seconds=30),
        "target": "rvp",
        "column": "rvp",
        "rows": rows,
        "inputs": TAGS,
    }


def make_real(case, values, chance):
    """Made-up ids would end nearly every request at a 404."""
    for part in (case.path_parameters, case.query, case.body):
        for name in values.keys() & part.keys() if isinstance(part, dict) else ():
            if chance.random() < 0.85:
                part[name] = values[name]
    if case.path.endswith("/infer") and chance.random() < 0.5:
        cells = [chance.choice([100, -1e308, None, "Bad"]) for _ in TAGS]
        case.body = {"inputs": [{"name": "x", "datatype": "FP64", "shape": [1, len(TAGS)], "data": cells}]}
    if case.media_type == "text/csv" and chance.random() < 0.8:
        case.body = plant_csv(30).decode()


@pytest.mark.xdist_group("openapi")
def test_every_answer_is_as_documented(postgres, tmp_path):
    # Here, since they take seconds to load.
    import hypothesis
    import schemathesis
    from hypothesis import strategies
    from schemathesis.core.failures import FailureGroup
    from schemathesis.specs.openapi import checks

    conformance = [
        schemathesis.checks.not_a_server_error,
        checks.status_code_conformance,
        checks.content_type_conformance,
        checks.response_headers_conformance,
        checks.response_schema_conformance,
    ]
    faults, statuses = {}, Counter()
    hypothesis.configuration.set_hypothesis_home_dir(tmp_path)
    with Service(tmp_path, postgres) as service:
        api, values = service.api, real_values(service.api)
        headers = {"Authorization": f"Bearer {keys.create(service.db, 'admin', 'admin')}"}
        api.headers.update(headers)
        schema = schemathesis.openapi.from_url(f"{service.url}/openapi.json", headers=headers)
        schema.config.generation.update(with_security_parameters=False)

        def explore(operation, mode):
            @hypothesis.settings(
                max_examples=EXAMPLES or USUAL_EXAMPLES,
                derandomize=not EXAMPLES,
                database=None,
                deadline=None,
                phases=[hypothesis.Phase.generate],
                suppress_health_check=list(hypothesis.HealthCheck),
            )
            @hypothesis.given(operation.as_strategy(mode), strategies.randoms(use_true_random=True))
            def send(case, chance):
                make_real(case, values, chance)
                response = case.call(headers=headers, timeout=60)
                statuses[response.status_code] += 1
                try:
                    case.validate_response(response, checks=conformance)
                except FailureGroup as found:
                    faults.setdefault(operation.label, found.message[:2000])

            try:
                send()
            except (hypothesis.errors.Unsatisfiable, schemathesis.core.control.SkipTest):
                assert mode is schemathesis.GenerationMode.NEGATIVE, f"No request fits {operation.label}."

        for operation in (found.ok() for found in schema.get_all_operations()):
            for mode in schemathesis.GenerationMode:
                explore(operation, mode)
            if operation.method.upper() != "GET":
                api.cancel_all()
            if operation.method.upper() == "DELETE":
                values = real_values(api)
        assert not faults, "\n\n".join(f"{label}: {fault}" for label, fault in faults.items())
        assert "Traceback" not in service.output
        assert statuses[200] > statuses[404] / 2
