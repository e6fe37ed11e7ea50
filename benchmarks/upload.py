"""Large uploads through a real service, beside pandas: time, memory, and what they do to predictions."""

import gzip
import multiprocessing
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter, sleep

import httpx
import numpy as np
import pandas as pd
import polars as pl
import xlsxwriter

from benchmarks.report import duration, print_table
from tests.harness import Service

YEAR = 525_600
RUNS = 3


def minutes(rows: int, tags: int = 50) -> pl.DataFrame:
    rng = np.random.default_rng(0)
    times = np.datetime64("2025-01-01", "us") + np.arange(rows).astype("m8[m]")
    values = {f"TI{tag:04}": rng.normal(rng.uniform(10, 300), 20, rows).round(3) for tag in range(tags)}
    return pl.DataFrame({"time": times} | values)


def with_status_text(frame: pl.DataFrame) -> pl.DataFrame:
    """One cell in a thousand."""
    rng = np.random.default_rng(1)
    return frame.with_columns(
        column.cast(pl.String).set(pl.Series(rng.random(len(frame)) < 0.001), "I/O Timeout")
        for column in frame.drop("time")
    )


def write_files(folder: Path) -> dict[str, Path]:
    year = minutes(YEAR)
    long = minutes(2000, 2000).unpivot(index="time", variable_name="tag").sort("time")
    frames = {
        "A year of minutes, 50 tags": year,
        "The same, with status text": with_status_text(year),
        "A tenth of the rows": year.head(YEAR // 10),
        "2,000 tags, wide": minutes(10_000, 2000),
        "2,000 tags, long": long.with_columns(quality=192),
    }
    files = {name: folder / f"{name}.csv" for name in frames}
    for name, frame in frames.items():
        frame.write_csv(files[name], datetime_format="%F %T")
    return files


def write_workbook(path: Path) -> Path:
    with xlsxwriter.Workbook(
        path, {"constant_memory": True, "default_date_format": "yyyy-mm-dd hh:mm"}
    ) as book:
        sheet, frame = book.add_worksheet(), minutes(20_000)
        for place, row in enumerate([frame.columns, *frame.rows()]):
            sheet.write_row(place, 0, row)
    return path


def write_bomb(path: Path) -> Path:
    """gzip members may follow one another, so 10 GB need not be packed."""
    path.write_bytes(gzip.compress(b"0,0\n" * 25_000_000) * 100)
    return path


def with_pandas(path: Path) -> float:
    began = perf_counter()
    # Read in pieces, a column with status text has mixed types, which Parquet refuses.
    frame = pd.read_csv(path, low_memory="status" not in path.name)
    frame.describe()
    frame.to_parquet(path.with_suffix(".parquet"))
    return perf_counter() - began


def upload(url: str, path: Path, status: int = 201, form: bool = False) -> float:
    with path.open("rb") as file:
        pieces = iter(lambda: file.read(2**20), b"")
        body = {"files": {"file": file}} if form else {"content": pieces}
        began = perf_counter()
        response = httpx.post(f"{url}/api/v1/datasets", timeout=300, trust_env=False, **body)
    assert response.status_code == status, response.text
    return perf_counter() - began


@contextmanager
def fresh_service() -> Iterator[Service]:
    with tempfile.TemporaryDirectory() as folder, Service(Path(folder), workers=1) as service:
        assert service.api.dataset
        yield service


def with_memory(service: Service, work: Callable[[], float]) -> tuple[float, int, int]:
    """Its result, and the memory that the API's process held before it and at most."""
    server = service.workers()[0].parent()
    before = peak = server.memory_info().rss
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        while not future.done():
            peak = max(peak, server.memory_info().rss)
            sleep(0.01)
    return future.result(), before, peak


def size_row(name: str, path: Path, form: bool = False) -> list[str]:
    """The first upload gives the memory, since watching it takes time."""
    with fresh_service() as service:
        first, before, peak = with_memory(service, lambda: upload(service.url, path, form=form))
        runs = [(upload(service.url, path, form=form), with_pandas(path)) for _ in range(RUNS)]
    size, (seconds, peer) = path.stat().st_size, np.median(runs, axis=0)
    times = [duration(first), duration(seconds), duration(peer), f"{seconds / peer:.2f}"]
    return [name, megabytes(size), *times, megabytes(peak), f"{(peak - before) / size:.1f}"]


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB"


def latency_rows(files: dict[str, Path]) -> Iterator[list[str]]:
    """The uploads come from another process, so that only the server's own delays are timed."""
    with (
        fresh_service() as service,
        httpx.Client(trust_env=False) as client,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
    ):
        url = f"{service.url}/api/v1/models/{service.api.model['id']}/predict"
        body = {"rows": service.api.rows(limit=1)}
        pool.submit(megabytes, 0).result()  # Starting the process is no part of an upload.
        for name, path in {"Nothing": None, **files}.items():
            future = pool.submit(upload, service.url, path) if path else pool.submit(sleep, 2)
            delays = []
            while not future.done():
                began = perf_counter()
                client.post(url, json=body).raise_for_status()
                delays.append(perf_counter() - began)
                sleep(0.005)
            future.result()
            yield [name, *map(duration, np.percentile(delays, [50, 99, 100]))]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = write_files(folder)
        year, *_, long = files
        rows = [size_row(name, path) for name, path in files.items()]
        rows.insert(1, size_row("The same, as a form", files[year], form=True))
        header = ["File", "Size", "First", "Softsense", "pandas", "Ratio", "Peak memory", "Rise / size"]
        print_table(f"From upload to usable, median of {RUNS}", header, rows)

        busy = {
            year: files[year],
            long: files[long],
            "A workbook of a million cells": write_workbook(folder / "a.xlsx"),
        }
        print_table(
            "Single predictions during an upload", ["Upload", "Median", "99%", "Worst"], latency_rows(busy)
        )

        bomb = write_bomb(folder / "a.gz")
        with fresh_service() as service:
            seconds, _, peak = with_memory(service, lambda: upload(service.url, bomb, 413))
        row = [f"{megabytes(bomb.stat().st_size)} of gzip holding 10 GB", duration(seconds), megabytes(peak)]
        print_table("Refusing a file past the limit", ["File", "Time", "Peak memory"], [row])
