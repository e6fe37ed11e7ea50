"""The Compose file and the Dockerfile, without Docker: their rules, and their commands as plain processes."""

import json
import os
import re
import secrets
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from tests.harness import ROOT, SOFTSENSE, Api, Postgres, Process, Redis, free_port, program, refusal, run

COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
SERVICES = COMPOSE["services"]
DOCKERFILE = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
# The last use of each instruction, which is the one in the image that runs.
IMAGE = dict(re.findall(r"^([A-Z]+) (.*)", DOCKERFILE, re.MULTILINE))
VARIABLE = re.compile(r"\$\{(\w+):([?-])(.*?)\}")


def resolved(name, variables):
    """A service as Compose would run it: with its variables filled in, over its image's defaults."""

    def value(match):
        return variables[match[1]] if match[2] == "?" else match[3]

    service = json.loads(VARIABLE.sub(value, json.dumps(SERVICES[name])))
    if "build" in service:
        service.setdefault("user", IMAGE["USER"])
        service.setdefault("command", json.loads(IMAGE["CMD"]))
        service.setdefault(
            "healthcheck", {"test": ["CMD", *json.loads(IMAGE["HEALTHCHECK"].split("CMD")[1])]}
        )
        service["environment"] = (
            dict(pair.split("=") for pair in IMAGE["ENV"].split()) | service["environment"]
        )
    return service


def new_passwords():
    return {"POSTGRES_PASSWORD": secrets.token_hex(), "REDIS_PASSWORD": secrets.token_hex()}


def test_only_the_api_is_published_and_only_on_loopback():
    assert set(SERVICES) == {"api", "worker", "postgres", "redis"}
    assert {name: s["ports"] for name, s in SERVICES.items() if "ports" in s} == {
        "api": ["127.0.0.1:8000:8000"]
    }
    assert not any("network_mode" in service for service in SERVICES.values())


def test_every_service_has_a_health_check_and_none_is_root():
    for name in SERVICES:
        service = resolved(name, new_passwords())
        assert service["healthcheck"]["test"][0] == "CMD"
        assert service["user"] not in ("root", "0")
        assert service["restart"] == "unless-stopped"


def test_only_the_stores_have_volumes():
    mounts = {name: s["volumes"][0].split(":")[0] for name, s in SERVICES.items() if "volumes" in s}
    assert mounts == {"postgres": "postgres", "redis": "redis"}
    assert set(COMPOSE["volumes"]) == set(mounts)


def test_passwords_must_come_from_outside():
    text = json.dumps(SERVICES)
    passwords = re.findall(r'(?:://\w*:|(?:PASSWORD|AUTH)": "|requirepass", ")([^@"]*)', text)
    assert passwords
    assert {VARIABLE.fullmatch(password)[2] for password in passwords} == {"?"}


def test_the_builder_is_sent_what_the_package_needs_and_nothing_else():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    roots = {path.split("/")[0] for path in project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]}
    needed = roots | {"pyproject.toml", "constraints.txt", project["project"]["readme"]}
    copied = {path for line in re.findall(r"^COPY ([^-].*)", DOCKERFILE, re.M) for path in line.split()[:-1]}
    rules = (ROOT / ".dockerignore").read_text().splitlines()
    assert "*" in rules
    assert copied == {rule[1:] for rule in rules if rule.startswith("!")} == needed


@pytest.mark.slow
def test_the_commands_and_health_checks_work_together(tmp_path):
    passwords = new_passwords()
    services = {name: resolved(name, passwords) for name in SERVICES}
    owner = services["postgres"]["environment"]
    program("redis-cli"), program("pg_isready")
    with ExitStack() as stack:
        redis = stack.enter_context(Redis(tmp_path, services["redis"]["command"]))
        postgres = stack.enter_context(Postgres(owner["POSTGRES_USER"], owner["POSTGRES_PASSWORD"]))
        postgres.new_database(owner["POSTGRES_DB"])
        ports = {"5432": postgres.port, "6379": redis.port, "8000": free_port()}

        def on_loopback(text):
            text = re.sub(r"(?<=@)(postgres|redis)(?=:)|0\.0\.0\.0", "127.0.0.1", text)
            return re.sub(rf"\b({'|'.join(ports)})\b", lambda port: str(ports[port[0]]), text)

        def inside(name):
            (folder := tmp_path / name).mkdir(exist_ok=True)
            env = {key: on_loopback(value) for key, value in services[name]["environment"].items()}
            path = [str(SOFTSENSE.parent), *os.get_exec_path(), str(Path(program("pg_isready")).parent)]
            return {"cwd": folder, "env": env | {"PATH": os.pathsep.join(path), "SOFTSENSE_DATA_DIR": folder}}

        def healthy(name):
            return (
                run(*map(on_loopback, services[name]["healthcheck"]["test"][1:]), **inside(name)).returncode
                == 0
            )

        def up(name):
            command = map(on_loopback, services[name]["command"])
            process = Process(*command, log=tmp_path / f"{name}.log", **inside(name))
            stack.callback(process.kill)
            return process

        [first_key] = re.findall(r"docker compose run .* api (softsense .*)", (ROOT / "Makefile").read_text())
        key = run(*first_key.split(), **inside("api")).stdout.strip()
        server, worker = up("api"), up("worker")
        api = stack.enter_context(Api(f"http://127.0.0.1:{ports['8000']}", key))
        server.wait_until(api.is_ready, "the API being ready")
        assert api.predict(api.train(), api.rows(limit=1))[0]["status"] == "good"
        assert "SOFTSENSE_ALLOWED_HOSTS" in refusal(
            api.get("/models", headers={"Host": "other.example"}), 403
        )
        assert refusal(api.get("/models", headers={"Authorization": ""}), 401)
        assert [name for name in services if not healthy(name)] == []
        assert [*(tmp_path / "api").iterdir(), *(tmp_path / "worker").iterdir()] == []

        redis.stop()
        assert [name for name in services if healthy(name)] == ["postgres"]
        assert (server.stop(), worker.stop()) == (0, 0)
