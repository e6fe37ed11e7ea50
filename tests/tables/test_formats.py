"""Workbooks, Parquet and archives, and the limits on size."""

import gzip
import io
import zipfile
from datetime import date, datetime, time

import numpy as np
import polars as pl
import pytest
import xlsxwriter
import xlwt

from softsense.errors import Invalid, TooLarge
from softsense.tables import limits
from tests.tables.reading import clock, notes, read, values, xlsx

CSV = b"a,b\n1.5,2\n"
MOMENT = datetime.fromisoformat("2025-03-04 10:00")


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def parquet(frame):
    file = io.BytesIO()
    frame.write_parquet(file)
    return file.getvalue()


def test_a_workbook_mixes_typed_cells_and_text():
    rows = [
        [],
        [None, "Report"],
        [None, "Time", "a", "b"],
        [None, MOMENT, 1.234, "2,5"],
        [None, "2025-03-04 11:00", "Bad", 1.5],
        [None, 45720.5, "7", "=NA()"],
    ]
    table = read(xlsx(data=rows), header_row=3)
    assert values(table)["a"] == [1.234, None, 7]
    assert values(table)["b"][:2] == [2.5, 1.5]
    assert clock(table.times) == ["10:00", "11:00", "12:00"]


def test_a_workbook_may_hold_the_date_and_the_time_in_two_cells():
    rows = [["Date", "Time", "a"], [date(2025, 3, 4), time(0, 0), 1], [date(2025, 3, 4), time(6, 30), 2]]
    assert clock(read(xlsx(data=rows)).times) == ["00:00", "06:30"]


def test_the_first_sheet_with_data_is_read_unless_another_is_asked_for():
    file = xlsx(Cover=[["Version", 2]], Empty=[], Tags=[["a"], *[[1]] * 30], Labs=[["b"], *[[2]] * 40])
    table = read(file)
    assert list(values(table)) == ["a"]
    assert "'Labs'" in notes(table)["other_sheets", None]
    assert list(values(read(file, sheet="labs"))) == list(values(read(file, sheet="4"))) == ["b"]
    with pytest.raises(Invalid, match=r"no sheet 'Lab'.*'Tags', 'Labs'"):
        read(file, sheet="Lab")


def test_an_old_workbook_is_read():
    workbook, file = xlwt.Workbook(), io.BytesIO()
    sheet = workbook.add_sheet("data")
    for across, cell in enumerate(["time", "a"]):
        sheet.write(0, across, cell)
    sheet.write(1, 0, MOMENT, xlwt.easyxf(num_format_str="yyyy-mm-dd hh:mm"))
    sheet.write(1, 1, 1.5)
    workbook.save(file)
    table = read(file.getvalue())
    assert (values(table), clock(table.times)) == ({"a": [1.5]}, ["10:00"])


def test_parquet_keeps_its_names_zones_and_types():
    zoned = pl.Series([MOMENT]).dt.replace_time_zone("Europe/Oslo")
    frame = pl.DataFrame({"1": [1.234], "^b.*$": [2], "c": ["3.5"], "d": [True], "e": [[1]], "at": zoned})
    table = read(parquet(frame), timezone="Asia/Tokyo")
    assert values(table) == {"1": [1.234], "^b.*$": [2], "c": [3.5], "d": [1], "e": [None]}
    assert clock(table.times) == ["09:00"]


def test_archives_are_unpacked():
    for file in (gzip.compress(CSV), zipped({"x/plant.csv": CSV, "__MACOSX/._plant.csv": b"\0"})):
        assert values(read(file)) == {"a": [1.5], "b": [2]}
    assert len(read(gzip.compress(CSV + b"1.5,2\n" * 9999)).columns[0].values) == 10_000
    both = zipped({"tags.csv": CSV, "labs.csv": b"c\n1\n"})
    assert values(read(both, sheet="labs.csv")) == {"c": [1]}
    with pytest.raises(Invalid, match=r"'tags.csv', 'labs.csv'.*`sheet`"):
        read(both)


@pytest.mark.parametrize(
    "file",
    [
        gzip.compress(CSV)[:-9],
        xlsx(data=[[1]])[:-30],
        zipped({"xl/workbook.xml": "?"}),
        b"\xd0\xcf\x11\xe0" + bytes(600),
        b"PAR1\0\0PAR1",
    ],
    ids=["gzip", "zip", "xlsx", "xls", "parquet"],
)
def test_a_damaged_file_is_told_so(file):
    with pytest.raises(Invalid, match="damaged"):
        read(file)


def test_what_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 10**6)
    text = CSV * 200_000
    tall = parquet(pl.DataFrame({"a": np.zeros(200_000)}))
    for file in (gzip.compress(text), zipped({"a.csv": text}), zipped({"xl/workbook.xml": text}), tall):
        with pytest.raises(TooLarge, match="unpacks to more than the limit of 1,000,000 bytes"):
            read(file)


@pytest.mark.parametrize("corner", ["XFD1048576", "CA1000000"])
def test_a_cell_in_a_sheets_far_corner_cannot_fill_the_memory(corner):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write("A1", 1)
        sheet.write(corner, 1)
    with pytest.raises(TooLarge, match="stray cells"):
        read(file.getvalue())


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (lambda: "a," * 10_000 + "a\n" + "1," * 10_000 + "1\n", "10,001 columns"),
        (lambda: "a," * 5_000_000 + "a\n1\n", "10,000 columns"),
        (lambda: "a," * 999 + "a\n" + "1,2\n" * 250_000, "cells and the limit is 250,000,000"),
        (
            lambda: "tag,time,value\n" + "".join(f"T{tag},2025-01-01,1\n" for tag in range(10_001)),
            "10,001 series",
        ),
    ],
)
def test_a_table_past_a_limit_is_told_the_limit(text, limit):
    with pytest.raises(TooLarge, match=limit):
        read(text())
