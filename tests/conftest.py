"""Fixtures that give a test the service or a database, once on each stack."""

import os
from contextlib import ExitStack
from functools import cache

import pytest

pytest.register_assert_rewrite("tests.harness")

from softsense.db import Database, upgrade  # noqa: E402
from softsense.settings import Settings  # noqa: E402
from tests.harness import Postgres, Service  # noqa: E402

STACKS = ("embedded", "postgres")


def pytest_generate_tests(metafunc):
    if "stack" in metafunc.fixturenames:
        chosen = metafunc.definition.get_closest_marker("stack")
        # A stack's tests stay in one pytest process, so that its service is started once.
        shared = "service" in metafunc.fixturenames
        stacks = [
            pytest.param(name, marks=[pytest.mark.xdist_group(name)] if shared else [])
            for name in (chosen.args if chosen else STACKS)
        ]
        metafunc.parametrize("stack", stacks)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_skips_in_ci((yield))


def _fail_skips_in_ci(report):
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"With CI set, a skip is a failure. {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def postgres_server():
    with Postgres() as server:
        yield server


@pytest.fixture
def postgres(request, stack):
    """The running Postgres, or None on the embedded stack."""
    if stack == "embedded":
        return None
    server = request.getfixturevalue("postgres_server")
    server.start()
    return server


@pytest.fixture(scope="session")
def shared_service(tmp_path_factory):
    with ExitStack() as services:

        @cache
        def on(postgres):
            folder = tmp_path_factory.mktemp("service")
            return services.enter_context(Service(folder, postgres, workers=2, lease_seconds=2))

        yield on


@pytest.fixture
def service(shared_service, postgres):
    """The stack's shared service: two idle workers, short leases, and whatever other tests have stored.

    A test may kill any part of it, and leave jobs running.
    """
    service = shared_service(postgres)
    service.start()
    service.api.cancel_all()
    yield service
    print(service.output)
    if service.api.is_ready():
        service.api.cancel_all()


@pytest.fixture
def api(service):
    return service.api


@pytest.fixture
def settings(postgres, tmp_path):
    """Settings that name an empty database."""
    url = postgres and postgres.new_database()
    return Settings(data_dir=tmp_path, database_url=url, broker_url=None, lease_seconds=1)


@pytest.fixture
def db(settings):
    """A migrated database that no process is using, for calling services directly."""
    db = Database(settings)
    upgrade(db)
    yield db
    db.engine.dispose()
