"""Made-up files in the shapes that historians, lab systems and spreadsheets give them."""

import pytest

from softsense.errors import Invalid
from tests.tables.reading import clock, codes, column, read, units, values, xlsx


def lines(header, row, count=6):
    return "".join(f"{line}\r\n" for line in [header, *map(row, range(count))])


@pytest.mark.parametrize("header", ["Data Source", "Quelle"])
def test_tags_one_after_another_on_their_own_clocks_are_not_mixed(header):
    names = ["Top temperature", "Bottom temperature"]
    file = lines(f"{header},Time,Value", lambda i: f"{names[i // 3]},2025-03-14 0{i % 3}:0{i},{50 + i}")
    assert values(read(file)) == {names[0]: [50, 51, 52], names[1]: [53, 54, 55]}


def test_a_mode_that_changes_once_does_not_split_a_tag():
    file = lines("Mode,Time,Value", lambda i: f"{['By hand', 'In cascade'][i // 3]},2025-03-14 0{i}:00,{i}")
    assert values(read(file))["Value"] == [0, 1, 2, 3, 4, 5]


def test_numbered_tags_are_series():
    file = lines("ValueID;Timestamp;RealValue", lambda i: f"{i % 2 + 1};2025-03-14 0{i // 2}:00;{i},5")
    assert values(read(file)) == {"1": [0.5, 2.5, 4.5], "2": [1.5, 3.5, 5.5]}


def test_one_name_in_two_unicode_forms_is_one_series():
    names = ["Débit", "De\u0301bit"]
    file = lines("Tag,Time,Value", lambda i: f"{names[i % 2]},2025-03-14 0{i}:00,{i}")
    assert values(read(file)) == {"Débit": [0, 1, 2, 3, 4, 5]}


@pytest.mark.parametrize(
    ("header", "good", "bad"),
    [("Good", "True", "False"), ("Valid", "1", "0"), ("Questionable", "False", "True")],
)
def test_a_flag_beside_one_tag_makes_its_value_missing(header, good, bad):
    file = lines(f"Time,Value,{header}", lambda i: f"2025-03-14 0{i}:00,{i},{bad if i == 2 else good}")
    assert values(read(file)) == {"Value": [0, 1, None, 3, 4, 5]}


def test_a_count_of_good_parts_is_a_tag():
    assert values(read(lines("Time,Good", lambda i: f"2025-03-14 0{i}:00,{i}"))) == {
        "Good": [0, 1, 2, 3, 4, 5]
    }


def test_the_status_in_pis_archive_table_is_good_at_zero():
    file = lines("tag,time,value,svalue,status", lambda i: f"T1,2025-03-14 0{i}:00,{i},,{-246 * (i == 2)}")
    assert values(read(file)) == {"T1": [0, 1, None, 3, 4, 5]}


@pytest.mark.parametrize(
    ("header", "kept", "dropped"),
    [
        ("Reportable", "T", "F"),
        ("Status", "Approved", "Aborted"),
        ("Statut", "Validé", "Refusé"),
        ("Status", "gültig", "ungültig"),
    ],
)
def test_a_withdrawn_result_is_left_out(header, kept, dropped):
    file = lines(
        f"Sampled;Component;Result;{header}",
        lambda i: f"2025-03-{i + 1:02} 06:00;RVP;{i},5;{dropped if i == 2 else kept}",
        30,
    )
    assert values(read(file.encode("cp1252"))) == {"RVP": [i + 0.5 for i in range(30) if i != 2]}


def test_units_under_an_unknown_header_may_not_be_mixed():
    file = lines("Time,RVP,Yksikkö", lambda i: f"2025-03-1{i} 06:00,{50 + i},{'psi' if i == 2 else 'kPa'}")
    with pytest.raises(Invalid, match="several units"):
        read(file)
    assert units(read(file, unit=["kPa"])) == {"RVP": "kPa"}


@pytest.mark.parametrize(
    ("title", "first", "second"),
    [
        ("Tag: FC4", range(10, 16), range(6)),
        ("Reflux", range(1, 7), range(6)),
        ("Reflux", range(6, 0, -1), range(6, 0, -1)),
    ],
)
def test_a_second_tag_under_the_first_is_refused(title, first, second):
    top, bottom = (
        lines("Time,Value", lambda i, h=h: f"2025-03-14 {h[i]:02}:00,{i}") for h in (first, second)
    )
    with pytest.raises(Invalid, match="Another table seems to start at line 8"):
        read(f"{top}{title}\r\n{bottom}")


def test_a_column_that_crosses_a_thousand_is_not_read_as_fractions():
    rows = [["F", "n"], ["997", "1"], ["1.000", "2"], ["1.002", "3"]]
    for file in ("\n".join(map("\t".join, rows)), xlsx(sheet=rows)):
        with pytest.raises(Invalid, match="`decimal`"):
            read(file)
        assert values(read(file, decimal=","))["F"] == [997, 1000, 1002]
    assert codes(read("F\tn\n12.340\t997\n12.341\t998\n")) == {"decimal_point"}


@pytest.mark.parametrize(
    ("cells", "missing"),
    [
        ([6000, 6010, 6020, 9999], 1),
        ([50, 51, -32768, -32767], 2),
        ([50, 51, 52, 9.99e9], 1),
        ([4000, 6000, 8000, 9999], 0),
        ([9990, 9995, 9998, 9999], 0),
    ],
)
def test_a_stand_in_is_judged_against_its_columns_range(cells, missing):
    assert values(read(column(cells)))["a"].count(None) == missing


@pytest.mark.parametrize(("form", "last"), [("dd/mm/yyyy", "2025-03-06"), ("MM/DD/YY", "2025-06-03")])
def test_a_header_may_settle_day_against_month(form, last):
    assert str(read(lines(f"Date ({form}),a", lambda i: f"0{i + 1}/03/2025,{i}")).times[-1])[:10] == last


def test_a_twelve_hour_clock_without_am_and_pm_is_refused():
    with pytest.raises(Invalid, match="no AM or PM"):
        read(lines("Time,a", lambda i: f"2025-03-1{i // 24} {(i + 11) % 12 + 1:02}:00,{i}", 72))
    mornings = lines("Time,a", lambda i: f"2025-03-1{i // 12} {i % 12 + 1:02}:00,{i}", 72)
    assert len(read(mornings).times) == 72


def test_epochs_that_a_spreadsheet_rounded_are_refused():
    with pytest.raises(Invalid, match="has rounded the times"):
        read(lines("Timestamp,a", lambda i: f"1.7419{i // 3}E+12,{i}"))


@pytest.mark.parametrize(
    ("header", "good", "bad"),
    [
        ("A1,,B1,", "Good", "Bad"),
        ("A1,Quality A1,B1,Quality B1", 192, 0),
        ("A1 [kPa],A1 Quality,B1 (t/h),B1 Quality", 192, 0),
    ],
)
def test_a_tags_quality_column_is_found_however_it_is_headed(header, good, bad):
    file = lines(f"Time,{header}", lambda i: f"2025-03-14 0{i}:00,{i},{bad if i == 1 else good},7,{good}", 3)
    assert list(values(read(file)).values()) == [[0, None, 2], [7, 7, 7]]


def test_one_wrong_decimal_mark_does_not_make_a_thousand():
    assert values(read(column([0.7, "1,234", 2.5, 1.1])))["a"] == [0.7, None, 2.5, 1.1]
    assert values(read(column([700.5, "1,234", 925.5, 811])))["a"] == [700.5, 1234, 925.5, 811]


@pytest.mark.parametrize(("run", "names"), [(1, ["LCN RVP", "HCN RVP"]), (12, ["RVP"])])
def test_products_that_take_turns_are_apart_but_a_change_of_grade_is_not(run, names):
    file = lines(
        "Sample Date,Product,Test,Result",
        lambda i: f"2025-03-{i + 1:02},{['LCN', 'HCN'][i // run % 2]},RVP,{55 + i % 5}",
        24,
    )
    assert list(values(read(file))) == names


@pytest.mark.parametrize(("written", "meant"), [("0600", "06:00"), ("06.30", "06:30"), ("6 PM", "18:00")])
def test_a_daily_samples_time_of_day_is_kept(written, meant):
    assert clock(read(lines("Date,Time,a", lambda i: f"2025-03-1{i},{written},{i}")).times) == [meant] * 6


def test_rows_that_a_spreadsheet_left_in_one_cell_are_refused():
    rows = [["Time,a,b"], *([f"2025-03-14 0{i}:00,1.5,2.5"] for i in range(6))]
    for file in (xlsx(sheet=rows), "\n".join(f'"{cell}"' for [cell] in rows)):
        with pytest.raises(Invalid, match="Each row is in one cell"):
            read(file)


def test_a_lab_status_that_may_withdraw_a_result_is_asked_about():
    statuses = ["Hyväksytty", "Hyväksytty", "Hylätty"]
    for header in ("Sampled;Component;Result;Status", "Sampled;Remark;RVP;Status"):
        file = lines(header, lambda i: f"2025-03-1{i} 06:00;RVP;{i};{statuses[i % 3]}")
        with pytest.raises(Invalid, match=r"'Hylätty'.*`good_quality`"):
            read(file)
        assert values(read(file, good_quality=["Hyväksytty"]))["RVP"] == [0, 1, 3, 4]
        assert values(read(file.replace("Hylätty", "Cancelled")))["RVP"] == [0, 1, 3, 4]


def test_opc_codes_count_under_any_header():
    file = lines("Tag,Time,Value,Laatu", lambda i: f"T1,2025-03-14 0{i}:00,{i},{24 if i == 2 else 192}")
    assert values(read(file)) == {"T1": [0, 1, None, 3, 4, 5]}


def test_the_time_of_a_result_does_not_pass_for_that_of_its_sample():
    file = lines("Approved on,RVP", lambda i: f"2025-03-1{i} 09:40,{i}")
    with pytest.raises(Invalid, match=r"when a result was ready.*`time_column`"):
        read(file)
    assert clock(read(file, time_column="Approved on").times) == ["09:40"] * 6


def test_points_in_dates_leave_a_point_in_a_number_open():
    with pytest.raises(Invalid, match="`decimal`"):
        read(lines("Zeit\tMenge", lambda i: f"1{i + 3}.03.2025\t12.34{i}"))


def test_a_row_of_totals_needs_no_label():
    file = lines("a,b", lambda i: f"{i}.5,{i + 10}")
    assert values(read(file + "18,75\n")) == values(read(file))
    assert values(read(file + "18,75\n", footer_rows=0))["b"][-1] == 75
    assert values(read(file + "18,16\n"))["b"][-1] == 16


@pytest.mark.parametrize(("word", "code"), [("Quality", 0), ("Status", 24)])
def test_a_tag_that_is_bad_throughout_is_judged_by_the_other_tags_codes(word, code):
    file = lines(f"Time,A1,A1 {word},B1,B1 {word}", lambda i: f"2025-03-14 0{i}:00,0,{code},{i},192", 3)
    assert values(read(file)) == {"A1": [None] * 3, "B1": [0, 1, 2]}


def test_a_night_shift_under_the_days_date_is_refused():
    def sheet(*hours):
        return lines("Date,Time,a", lambda i: f"{'' if i % 3 else f'2025-03-1{6 - i}'},{hours[i % 3]}:00,{i}")

    with pytest.raises(Invalid, match="02:00 may belong to the next day"):
        read(sheet(10, 18, 2))
    assert values(read(sheet(18, 10, 2))) == {"a": [5, 4, 3, 2, 1, 0]}


def test_a_row_of_methods_is_not_the_names():
    header = "Sampled,RVP,T95\nMax spec,60,185\nMethod,D5191,D86"
    assert list(values(read(lines(header, lambda i: f"2025-03-14 0{i}:00,5{i},17{i}")))) == ["RVP", "T95"]
