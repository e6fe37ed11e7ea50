"""Marks, notations, status text and stand-ins."""

import pytest

from softsense.errors import Invalid
from tests.tables.reading import codes, column, notes, read, units, values


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("1,234,567.5", 1234567.5),
        ("12,34,567", 1234567),
        ("1'234.5", 1234.5),
        ("1\u00a0234", 1234),
        ("\u22121.5", -1.5),
        ("1.5-", -1.5),
        ("1.5D+02", 150),
        ("\uff11\uff12", 12),
        ("'12.5", 12.5),
        ("<0.5", 0.5),
        ("> 100", 100),
        ("58.1H", 58.1),
        ("58.1 *", 58.1),
        *((text, None) for text in ("Bad", "坏值", "#N/A", "NaN", "-inf", "1e999", "[-11059] No Good Data")),
        *(
            (text, None)
            for text in ("3,5", "1.2k", "12 psi", "404 Error", "1.2.3", "10-12", "12:30", "(1.5)")
        ),
    ],
)
def test_an_odd_cell_is_its_number_or_missing(cell, value):
    assert values(read(column([1.5, cell, 2.5, 3.5])))["a"] == [1.5, value, 2.5, 3.5]


def test_missing_cells_are_counted_with_an_example():
    found = notes(read("a,b,remark\nBad,1,ok then\n,NaN,\n2,1e999,\n3,-inf,fine\n4,5,\n"))
    assert set(found) == {
        ("status_text", "a"),
        ("empty_cells", "a"),
        ("status_text", "b"),
        ("text_column", "remark"),
    }
    assert "3 cells with text, such as 'NaN'" in found["status_text", "b"]


@pytest.mark.parametrize(("option", "expected"), [("half", [0.25, 9, 58.1]), ("missing", [None] * 3)])
def test_lab_notations_can_be_read_otherwise(option, expected):
    assert values(read(column(["<0.5", ">9", "58.1H"]), lab_notation=option))["a"] == expected


def test_a_unit_on_every_cell_is_the_columns():
    table = read(column(["1.5 kPa", "2 kPa", "3 psi", "4kPa"]))
    assert (values(table)["a"], units(table)["a"]) == ([1.5, 2, None, 4], "kPa")


def test_on_and_off_are_numbers_only_in_a_column_of_states():
    assert values(read(column(["ON", "Off", "ON"])))["a"] == [1, 0, 1]
    assert values(read(column([5, "Off", 6])))["a"] == [5, None, 6]


def test_a_column_may_have_the_other_decimal_mark():
    table = read("a;b;c\n0,5;0.5;0.5\n1,234;1.5;1.5\n12,25;2.5;2.5\n7,1;3.5;3.5\n")
    assert values(table)["a"] == [0.5, 1.234, 12.25, 7.1]


def test_one_slip_does_not_turn_fractions_into_thousands():
    assert values(read("a,b\n" + "1.234,5\n" * 30 + '"3,5",5\n'))["a"] == [1.234] * 30 + [None]


@pytest.mark.parametrize("text", ["a;b\n1,234;2\n", "a;b\n1.234;2\n", 'a,b\n"1,234",2\n'])
def test_a_mark_that_could_be_either_is_refused(text):
    with pytest.raises(Invalid, match=r"'1.234'.*`decimal`"):
        read(text)


@pytest.mark.parametrize("stand_in", [-200, -999, -999.25, -9999, 9999, -32768, 5e30, -3.4028235e38, 1e10])
def test_a_stand_in_is_missing_unless_kept(stand_in):
    text = column([20.5, stand_in, 21.5, 23, stand_in])
    assert values(read(text))["a"] == [20.5, None, 21.5, 23, None]
    assert "2 cells" in notes(read(text))["stand_in", "a"]
    for keep in ("all", str(stand_in)):
        assert values(read(text, keep=[keep]))["a"][1] == stand_in


@pytest.mark.parametrize(
    "cells",
    [
        [0, 0, 0, 0, 55.5, 56.5, 57],
        [100, 100, 100, 0.1, 0.2, 0.3],
        [-200, -200, -196.5, -190, -185],
        [-200, -200, 0, 0],
        [9999, 9999, 9500, 8000, 7000],
        [-9999, -12000, 500, 20000],
        [-200, -900, -950, -920],
        [-1, -1, 3, 4, 5],
    ],
)
def test_a_real_reading_that_repeats_is_kept(cells):
    table = read(column(cells))
    assert values(table)["a"] == cells
    assert "stand_in" not in codes(table)


def test_a_stand_in_in_one_column_is_recognised_in_the_others():
    table = read("dead,cold,a\n-200,-200,-200\n-200,-150,1\n-200,-120,2\n-200,-100,3\n")
    assert [cells[0] for cells in values(table).values()] == [None] * 3


def test_missing_takes_numbers_and_text():
    assert values(read(column([0, -1, "<0.5", 2]), missing=["-1.0", "<0.5"]))["a"] == [0, None, None, 2]
