"""Titles, header rows and footers."""

from itertools import permutations

import pytest

from softsense.errors import Invalid
from tests.tables.reading import codes, notes, read, units, values

TIMED = "2025-01-02 10:00,1.5,2\n2025-01-02 11:00,3,4\n2025-01-02 12:00,5,6\n"
UNTIMED = "1.5,2\n3,4\n5,6\n"
TABLES = pytest.mark.parametrize("table", ["Time,a,b\n" + TIMED, "a,b\n" + UNTIMED], ids=["timed", "untimed"])
VALUES = {"a": [1.5, 3, 5], "b": [2, 4, 6]}


@TABLES
@pytest.mark.parametrize(
    "title",
    [
        "Daily report\n",
        "Daily report,,\n,,\n",
        "Unit 3, stabiliser, north\n\n",
        "Plant:,FCC1\nInterval:,60\n",
        "Start,2025-01-02 10:00\nEnd,2025-01-02 12:00\nRows,3\n\n",
        "2025-01-05\n",
        "# exported by ann; version 2.1\n# 3 rows\n",
    ],
)
def test_titles_are_left_out(title, table):
    found = read(title + table)
    assert values(found) == VALUES
    assert "title_lines" in codes(found)


@TABLES
@pytest.mark.parametrize(
    "footer",
    [
        "End of report\n",
        "\nTotal,9.5,12\nAverage,3.2,4\n",
        "Rows exported:,3\n",
        "(3 rows affected)\n",
        "----,----\n",
    ],
)
def test_footers_are_left_out(table, footer):
    found = read(table + footer)
    assert values(found) == VALUES
    assert "skipped_lines" in codes(found)


def test_footer_rows_overrules():
    assert values(read("a,b\n" + UNTIMED + "9.5,12\n", footer_rows=1)) == VALUES
    assert values(read("a,b\n1,2\nMax,4\n", footer_rows=0))["b"] == [2, 4]


@pytest.mark.parametrize(
    "rows", list(permutations(["Time,TI101,FC102.PV\n", ",Top temperature,Reflux flow\n", ",°C,m3/h\n"]))
)
def test_tag_description_and_unit_come_in_any_order(rows):
    table = read("Report\n" + "".join(rows) + TIMED)
    assert [(column.name, column.description, column.unit) for column in table.columns] == [
        ("TI101", "Top temperature", "°C"),
        ("FC102.PV", "Reflux flow", "m3/h"),
    ]


def test_labelled_header_rows_are_believed():
    table = read("Description,T1,F1\nTag,top,reflux\nUnits,Grad,Eimer\nMin,0,0\n" + TIMED)
    assert units(table) == {"top": "Grad", "reflux": "Eimer"}


def test_a_unit_in_a_name_is_found_and_the_name_kept():
    assert units(read("Temp (°C),CO(GT),Flow [t/h]\n1,2,3\n")) == {
        "Temp (°C)": "°C",
        "CO(GT)": None,
        "Flow [t/h]": "t/h",
    }


def test_merged_cells_tell_repeated_names_apart():
    table = read("Feed,,Product,\nRON,Density,RON,Sulphur\n1,2,3,4\n")
    assert list(values(table)) == ["Feed RON", "Density", "Product RON", "Sulphur"]


def test_repeated_and_empty_names_become_distinct():
    table = read("a,a,,a_2\n1,2,3,4\n")
    assert values(table) == {"a": [1], "a_3": [2], "column_3": [3], "a_2": [4]}
    assert set(notes(table)) == {("renamed_column", "a_3"), ("renamed_column", "column_3")}


@pytest.mark.parametrize(
    ("text", "first"), [(UNTIMED, "column_1"), ("Some data\n" + UNTIMED, "column_1"), (TIMED, "column_2")]
)
def test_columns_without_a_header_are_numbered(text, first):
    assert values(read(text))[first] == [1.5, 3, 5]


@pytest.mark.parametrize("text", ["Time,101,102\n" + TIMED, "rvp,101,102\n1,1.5,2\n1,3,4\n1,5,6\n"])
def test_names_may_be_numbers(text):
    assert values(read(text))["101"] == [1.5, 3, 5]


@pytest.mark.parametrize("first", ["Bad,Bad", "Störung,7", "NaN,"])
def test_a_first_row_of_status_text_is_a_row(first):
    assert values(read(f"a,b\n{first}\n{UNTIMED}"))["a"] == [None, 1.5, 3, 5]
    assert values(read(f"t,a,b\n2025-01-02 09:00,{first}\n{TIMED}"))["a"] == [None, 1.5, 3, 5]


@pytest.mark.parametrize("name", ["9" * 39 + "x", "time" + "et" * 17 + "x"])
def test_a_name_that_is_nearly_a_times_header_is_an_ordinary_name(name):
    assert list(values(read(f"Time,{name},b\n{TIMED}"))) == [name, "b"]


def test_header_row_overrules():
    assert list(values(read("1,2\n" + UNTIMED, header_row=1))) == ["1", "2"]
    assert list(values(read("x\n\nTime,TI1,TI2\n,top,bottom\n" + TIMED, header_row=4))) == ["top", "bottom"]
    with pytest.raises(Invalid, match="Line 9 is empty or past the end"):
        read(UNTIMED, header_row=9)


def test_row_labels_without_a_name_do_not_shift_the_others():
    assert values(read("a,b\nr1,1,2\nr2,3,4\n"))["b"] == [2, 4]


def test_a_header_that_repeats_on_each_page_is_left_out():
    assert values(read("a,b\n1.5,2\na,b\n3,4\n5,6\n")) == VALUES
    assert values(read("t,a,b\n2025-01-01,1.5,2\nPage 2\nt,a,b\n2025-01-02,3,4\n2025-01-03,5,6\n")) == VALUES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"Time,a,b\n{TIMED}Time,b,a\n2025-01-03 10:00,1,2\n", "Another table seems to start at line 5"),
        (f"a,b\n{UNTIMED}b,a\n{UNTIMED}", "Another table"),
        (f"Unit 1\nTime,a,b\n{TIMED}\nUnit 2\nTime,a,b\n{TIMED}", "Another table"),
        ("tag,2025-01-01,2025-01-02,2025-01-03\nTI1,1,2,3\nTI2,4,5,6\n", "Transpose"),
    ],
)
def test_tables_that_would_read_as_something_else_are_refused(text, cause):
    with pytest.raises(Invalid, match=cause):
        read(text)


def test_settings_over_a_narrow_table_are_not_its_names():
    assert list(values(read("Plant,FCC1\nUser,ann\nTime,RVP\n2025-01-02,1.5\n"))) == ["RVP"]
