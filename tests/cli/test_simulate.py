import numpy as np
from typer.testing import CliRunner

from softsense.cli import app
from softsense.tables import ReadOptions, read_table


def simulate(folder, *options):
    """The files that it says it wrote, by name."""
    result = CliRunner().invoke(app, ["simulate", "--out", str(folder), *options])
    assert result.exit_code == 0, result.output
    assert sorted(result.stdout.splitlines()) == sorted(map(str, folder.iterdir()))
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def shapes(files):
    tables = {name: read_table(data, ReadOptions()) for name, data in files.items()}
    return {name: (len(table.columns[0].values), len(table.columns)) for name, table in tables.items()}


def test_it_writes_the_papers_276_rows_named_as_simulated(tmp_path):
    assert shapes(simulate(tmp_path / "new" / "folder")) == {"fcc-simulated.csv": (276, 9)}


def test_with_days_it_writes_minute_tags_and_three_labs_a_day(tmp_path):
    assert shapes(simulate(tmp_path, "--days", "2")) == {
        "fcc-simulated-tags.csv": (2 * 24 * 60, 8),
        "fcc-simulated-labs.csv": (6, 1),
    }


def test_the_seed_decides_the_data(tmp_path):
    assert simulate(tmp_path) == simulate(tmp_path) != simulate(tmp_path, "--seed", "1")


def test_until_now_moves_the_tags_and_the_labs_together(tmp_path):
    def times(*options):
        files = simulate(tmp_path, "--days", "1", *options)
        return [read_table(files[name], ReadOptions()).times for name in sorted(files)]

    (labs, tags), (moved_labs, moved_tags) = times(), times("--until-now")
    assert 0 <= (np.datetime64("now") - moved_tags[-1]) / np.timedelta64(1, "m") < 2
    assert (moved_labs - labs == moved_tags[0] - tags[0]).all()
