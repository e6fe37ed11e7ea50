import gzip
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from sqlalchemy import select

from softsense.db import Database
from softsense.db.backup import back_up, restore
from softsense.db.tables import metadata, readings, sensors
from softsense.db.upgrade import upgrade
from softsense.errors import Conflict, Invalid
from softsense.services import keys
from tests.harness import SOFTSENSE, Service, run
from tests.harness.sensors import Sensor
from tests.stores.contents import FOLDER, told

RELEASES = sorted(file.name.removesuffix(".db.gz") for file in FOLDER.glob("*.db.gz"))


def unpack(release, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.decompress((FOLDER / f"{release}.db.gz").read_bytes()))
    return path


def assert_holds(now, then, where=""):
    """Later releases may add fields, and another processor may round differently."""
    if isinstance(then, dict):
        for name, value in then.items():
            assert_holds(now[name], value, f"{where} {name}")
    elif isinstance(then, list):
        for place, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{where} {place}")
    else:
        assert now == then or (isinstance(then, float) and now == pytest.approx(then, rel=1e-9)), where


def rows(db):
    with db.read() as connection:
        return {
            name: sorted(map(repr, connection.execute(select(table))))
            for name, table in metadata.tables.items()
        }


@pytest.mark.parametrize("release", RELEASES)
def test_every_releases_store_opens_whole(release, postgres, tmp_path):
    """In place on SQLite, and restored into Postgres."""
    record = json.loads(gzip.decompress((FOLDER / f"{release}.json.gz").read_bytes()))
    service = Service(tmp_path, postgres, workers=0)
    file = unpack(release, tmp_path / "backup" if postgres else service.data_dir / "softsense.db")
    if postgres:
        assert "1 sensor," in run(SOFTSENSE, "restore", file, cwd=tmp_path, env=service.env).stderr
    service.api.headers["Authorization"] = f"Bearer {record['key']}"
    with service:
        assert_holds(told(service.api), record["told"])
        [sensor] = service.api.items("/sensors")
        path = f"/sensors/{sensor['name']}"
        # Each of these goes over the stored ledger again, from the stored readings.
        for change in ({"stale_seconds": 3600}, {"stale_seconds": None}):
            assert service.api.patch(path, json=change).json()["bias"] == pytest.approx(sensor["bias"])
        assert_holds(
            service.api.read(f"{path}/history")["labs"], record["told"][sensor["name"]]["history"]["labs"]
        )


def test_a_backup_comes_back_row_for_row(db, tmp_path):
    original = Database.in_file(unpack(RELEASES[-1], tmp_path / "original"))
    restore(tmp_path / "original", db)
    assert all(rows(db).values())
    back_up(db, tmp_path / "again")
    restore(tmp_path / "again", copy := Database.in_file(tmp_path / "copy"))
    assert rows(copy) == rows(db)
    assert rows(copy)["readings"] == rows(original)["readings"]
    assert (tmp_path / "again").stat().st_mode & 0o077 == 0
    with pytest.raises(Conflict, match="empty store"):
        restore(tmp_path / "again", db)
    with pytest.raises(Conflict, match="exists already"):
        back_up(db, tmp_path / "again")
    with pytest.raises(Invalid, match="no folder"):
        back_up(db, tmp_path / "absent" / "again")


@pytest.mark.slow
def test_a_backup_of_a_running_service_is_of_one_moment(service, api, tmp_path):
    sensor, done = Sensor(api, api.model), threading.Event()

    def feed():
        while not done.is_set():
            sensor.read([{"feed": 100, "temp": 161, "pressure": 10}])

    with ThreadPoolExecutor(1) as pool:
        feeding = pool.submit(feed)
        env = service.env | {"SOFTSENSE_DATA_DIR": service.data_dir}
        saved = run(SOFTSENSE, "backup", "saved", cwd=tmp_path, env=env)
        done.set()
        feeding.result()
    assert saved.returncode == 0, saved.stderr
    with Database.in_file(tmp_path / "saved").read() as connection:
        row = connection.execute(select(sensors).where(sensors.c.name == sensor.name)).one()
        times = connection.scalars(select(readings.c.time).where(readings.c.sensor_id == row.id)).all()
    assert max(times) == row.pulse["last_reading"]


@pytest.mark.stack("embedded")
@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], lambda _: b"", lambda _: b"time,rvp\n" * 99]
)
def test_a_damaged_backup_is_refused(db, tmp_path, damage):
    file = unpack(RELEASES[-1], tmp_path / "backup")
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(Invalid, match="not a whole"):
        restore(file, db)
    assert not any(rows(db).values())


def test_a_live_store_is_not_restored_without_its_newest_data(db, tmp_path):
    live = Database.in_file(unpack(RELEASES[-1], tmp_path / "live"))
    upgrade(live)
    keys.create(live, "newest", "viewer")
    with pytest.raises(Invalid, match="softsense backup"):
        restore(Path(live.engine.url.database), db)
    live.engine.dispose()
