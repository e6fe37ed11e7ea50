import sys

from tests.client import shapes
from tests.harness import run


def test_the_clients_types_are_those_of_the_server():
    assert shapes.PATH.read_text() == shapes.source(), "Run: .venv/bin/python -m tests.client.shapes"


def test_help_loads_no_library_that_is_slow_to_import_and_the_client_none_of_the_server(tmp_path):
    def loaded(statement):
        result = run(sys.executable, "-c", f"import sys; {statement}; print(*sys.modules)", cwd=tmp_path)
        assert result.returncode == 0, result.stderr
        return set(result.stdout.split())

    heavy = {"numpy", "polars", "pandas", "sqlalchemy", "fastapi"}
    shown = loaded("from softsense.cli import app; app(['train', '--help'], standalone_mode=False)")
    assert "--target" in shown
    assert shown & (heavy | {"httpx", "rich"}) == set()
    assert loaded("from softsense import Client") & heavy == set()
