import base64
import json
import re

import pytest

from softsense import Client
from softsense.client import Refused, Unreachable
from softsense.services import keys
from tests.harness import SOFTSENSE, Api, Process, Service, free_port, program, refusal, run, wait_for
from tests.harness.sensors import Sensor, ago

pytestmark = pytest.mark.xdist_group("access")

OPEN = {"live", "ready"}
PREDICTING = {"predict_with_sensor", "infer_with_sensor", "infer_with_version"}
OF_ONE_SENSOR = PREDICTING | {"post_readings", "post_lab", "upload_labs", "retract_lab", "get_sensor"}
OF_ONE_SENSOR |= {"sensor_metadata", "version_metadata", "sensor_ready", "version_ready"}
OF_THE_SERVER = OPEN | {"server_metadata", "server_live", "server_ready"}


def command(service, *arguments):
    return run(SOFTSENSE, "keys", *arguments, "--data-dir", service.data_dir, cwd=service.folder)


@pytest.fixture(scope="module")
def closed(tmp_path_factory):
    """A service with a key for each role, by name in `secrets`."""
    with Service(tmp_path_factory.mktemp("closed")) as service:
        assert service.api.get("/models").status_code == 200
        roles = {"plant": ("plant",), "viewer": ("viewer",), "one": ("plant", ["mine"])}
        service.secrets = {name: keys.create(service.db, name, *role) for name, role in roles.items()}
        [service.secrets["admin"]] = command(
            service, "create", "admin", "--role", "admin"
        ).stdout.splitlines()
        service.api.headers["Authorization"] = f"Bearer {service.secrets['admin']}"
        yield service


@pytest.mark.parametrize(
    ("holder", "sensor", "allowed"),
    [
        (None, "mine", lambda method, name: name in OPEN),
        ("admin", "mine", lambda method, name: True),
        (
            "viewer",
            "mine",
            lambda method, name: method == "get" or name in PREDICTING | {"predict", "explain"},
        ),
        ("plant", "other", lambda method, name: name in OF_ONE_SENSOR | OF_THE_SERVER | {"predict"}),
        ("one", "mine", lambda method, name: name in OF_ONE_SENSOR | OF_THE_SERVER),
        ("one", "mine2", lambda method, name: name in OF_THE_SERVER),
    ],
)
def test_every_route_with_every_role(closed, holder, sensor, allowed):
    paths = closed.api.read(f"{closed.url}/openapi.json")["paths"]
    assert len(paths) > 40
    with Api(closed.url, closed.secrets.get(holder)) as api:
        for path, operations in paths.items():
            url = closed.url + re.sub(r"\{\w+\}", "x", path.replace("{name}", sensor))
            for method, operation in operations.items():
                # An unreadable query keeps a request that is let through from doing any work.
                status = api.request(method, url, json=[], params={"days": "x"}).status_code
                if allowed(method, operation["operationId"]):
                    assert status not in (401, 403), (method, path)
                else:
                    assert status == (403 if holder else 401), (method, path)


def test_only_the_health_checks_and_the_sign_in_page_are_open(closed):
    with Api(closed.url) as api:
        paths = (
            "/",
            "/health/live",
            "/docs",
            "/openapi.json",
            "/static-offline-docs/swagger-ui.css",
            "/nothing",
        )
        assert [api.get(closed.url + path).status_code for path in paths] == [200, 200, 401, 401, 401, 401]
        assert api.get("/models").headers["www-authenticate"] == "Bearer"
        assert "key" in api.get(f"{closed.url}/v2").json()["error"]
        basic = {
            "Authorization": "Basic " + base64.b64encode(f":{closed.secrets['viewer']}".encode()).decode()
        }
        assert [api.get(url, headers=basic).status_code for url in (f"{closed.url}/docs", "/models")] == [
            200,
            401,
        ]


def test_the_client_says_where_a_missing_key_goes(closed):
    with pytest.raises(Refused, match="Set SOFTSENSE_API_KEY"):
        Client(closed.url, "").models.list()


def test_a_key_is_stored_hashed_never_logged_and_named_in_the_change_log(closed):
    sensor = Sensor(closed.api, closed.api.model)
    with Api(closed.url, closed.secrets["plant"]) as plant:
        for value in (55, 56):
            lab = {"sample_id": "a", "sampled_at": ago(hours=1), "value": value}
            request_id = plant.post(f"{sensor.path}/labs", json=lab).headers["x-request-id"]
    changes = closed.api.items(f"{sensor.path}/changes")
    assert [(change["action"], change["by"]) for change in changes] == [
        ("lab_corrected", "plant"),
        ("deploy", "admin"),
    ]
    wait_for(lambda: request_id in closed.output, "the line in the log")
    lines = [json.loads(line) for line in closed.output.splitlines() if line.startswith("{")]
    assert [line["key"] for line in lines if line.get("request_id") == request_id] == ["plant"]
    of_job = [line for line in lines if line.get("job_id") == closed.api.model["job_id"]]
    assert [(line["message"], "request_id" in line) for line in of_job[:2]] == [
        ("job queued", True),
        ("job started", False),
    ]
    stored = b"".join(file.read_bytes() for file in closed.data_dir.iterdir())
    told = closed.output + command(closed, "list").stdout
    assert not any(secret in told or secret.encode() in stored for secret in closed.secrets.values())


def test_wrong_keys_are_limited_without_locking_out_right_ones(closed):
    elsewhere = {"X-Forwarded-For": "192.0.2.7"}
    with Api(closed.url, "softsense_wrong") as api:
        answers = [api.get("/models", headers=elsewhere) for _ in range(22)]
    assert [answer.status_code for answer in answers] == [401] * 20 + [429] * 2
    assert "softsense_wrong" not in answers[0].text + closed.output
    assert closed.api.get("/models", headers=elsewhere).status_code == 200


@pytest.mark.slow
def test_without_a_key_it_serves_this_machine_only_and_revoking_the_last_does_not_open_it(tmp_path):
    # An address reserved for documentation, which this machine does not have.
    elsewhere = run(SOFTSENSE, "serve", "--host", "192.0.2.1", "--port", free_port(), cwd=tmp_path)
    assert (elsewhere.returncode, "softsense keys create" in elsewhere.stderr) == (1, True)
    with Service(tmp_path, workers=0) as service:
        proxied = service.api.get("/models", headers={"X-Forwarded-For": "192.0.2.7"})
        assert "softsense keys create" in refusal(proxied, 401)
        with Api(service.url, keys.create(service.db, "only", "viewer")) as api:
            wait_for(lambda: service.api.get("/models").status_code == 401, "the key being needed")
            assert api.get("/models").status_code == 200
            assert command(service, "revoke", "only").returncode == 0
            assert "revoked" in refusal(api.get("/models"), 401)
        assert service.api.get("/models").status_code == 401
        assert command(service, "create", "only", "--role", "admin", "--if-first").stdout == ""


def test_it_serves_tls_from_a_certificate(tmp_path, monkeypatch):
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1"]
    made = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", *subject]
    run(program("openssl"), *made, "-keyout", "key.pem", "-out", "cert.pem", cwd=tmp_path).check_returncode()
    port = free_port()
    serve = [
        SOFTSENSE,
        "serve",
        "--port",
        port,
        "--workers",
        0,
        "--tls-cert",
        "cert.pem",
        "--tls-key",
        "key.pem",
    ]
    process = Process(*serve, cwd=tmp_path, log=tmp_path / "log")
    try:
        process.wait_for_output(url := f"https://127.0.0.1:{port}")
        with pytest.raises(Unreachable, match="SSL_CERT_FILE"):
            Client(url, "").models.list()
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
        assert Client(url, "").models.list() == []
    finally:
        process.kill()
