"""Real plant files and exports upload untouched, with no option."""

import pytest

from tests.harness import public_file

pytestmark = pytest.mark.stack("embedded")


def by_name(dataset):
    return {column["name"]: column for column in dataset["columns"]}


def noted(dataset, code):
    return {note["column"]: note["message"] for note in dataset["notes"] if note["code"] == code}


@pytest.mark.parametrize(
    ("name", "rows", "columns", "last", "first_value"),
    [
        ("distillation-tower.csv", 253, 27, "VapourPressure", 139.9857),
        ("debutanizer_data.txt", 2394, 8, "column_8", 0.26890035),
        ("SRU_data.txt", 10_081, 7, "column_7", 0.66311319),
        ("Folds5x2_pp.xlsx", 9568, 5, "PE", 14.96),
        ("cement_strength.txt", 1030, 9, "csMPa", 540),
    ],
)
def test_a_plant_file_loses_no_value(api, name, rows, columns, last, first_value):
    dataset = api.upload(public_file(f"plants/{name}"))
    assert [column["count"] for column in dataset["columns"]] == [rows] * columns
    assert dataset["columns"][-1]["name"] == last
    assert next(iter(api.rows(dataset, limit=1)[0].values())) == first_value


def test_the_turbines_years_have_the_same_columns(api):
    years = [api.upload(public_file(f"plants/gas-turbine/gt_{year}.csv")) for year in range(2011, 2016)]
    assert sum(by_name(year)["NOX"]["count"] for year in years) == 36_733
    assert len({tuple(by_name(year)) for year in years}) == 1


def test_decimal_commas_two_time_columns_and_a_stand_in(api):
    dataset = api.upload(public_file("exports/AirQualityUCI.csv"))
    assert (dataset["rows"], len(dataset["columns"])) == (9357, 13)
    assert dataset["time"] == {"start": "2004-03-10T18:00:00Z", "end": "2005-04-04T14:00:00Z"}
    assert (by_name(dataset)["T"]["missing"], by_name(dataset)["T"]["min"]) == (366, -1.9)
    assert len(noted(dataset, "stand_in")) == 13


def test_pi_tags_with_their_own_times_and_garbage(api):
    file = public_file("exports/pi-solar.csv")
    power, energy = api.upload(file)["columns"]
    assert (power["name"], energy["count"]) == ("EL_Solar_BusBarn_Total_KW", 3411)
    # Twelve autumns each repeat an hour.
    assert 94_261 - 12 <= power["count"] < 94_261
    assert max(power["max"], energy["max"]) < 4000
    assert [column["count"] for column in api.upload(file, timezone="America/Chicago")["columns"]] == [
        94_261,
        3411,
    ]


def test_a_wincc_archive(api):
    dataset = api.upload(public_file("exports/wincc-archive.csv"))
    assert sorted(by_name(dataset)) == [f"Tag{number}" for number in range(1, 8)]
    assert {column["count"] for column in dataset["columns"]} == {65, 66}
    assert dataset["time"]["start"] == "2023-02-10T17:45:20Z"


def test_trend_pairs_in_utf_16(api):
    dataset = api.upload(public_file("exports/trend-pairs-utf16.csv"))
    assert [(column["name"], column["count"], column["min"]) for column in dataset["columns"]] == [
        ("TT6 ValueY", 6, 295),
        ("CV3 ValueY", 6, 64),
    ]
    assert dataset["time"]["start"].startswith("2017-10-25T07:20:51.913")


def test_a_workbook_with_merged_chinese_headers(api):
    dataset = api.upload(public_file("exports/szorb-fcc-gasoline.xlsx"))
    assert [column["count"] for column in dataset["columns"]] == [325] * 369
    assert dataset["time"] == {"start": "2017-04-17T08:00:00Z", "end": "2020-05-26T08:00:00Z"}
    assert by_name(dataset)["S-ZORB.CAL_H2.PV"]["description"] == "氢油比"
    rows = api.rows(dataset)
    [loss] = (name for name in rows[0] if name.startswith("RON"))
    for row in rows:
        assert row["产品性质 辛烷值RON"] == pytest.approx(row["原料性质 辛烷值RON"] - row[loss])
    assert sum(row["产品性质 硫含量,μg/g"] == pytest.approx(3.2) for row in rows) == 190


def test_a_real_units_totalisers_are_not_inputs(api):
    dataset = api.upload(public_file("exports/szorb-fcc-gasoline.xlsx"))
    job = api.submit(dataset, "产品性质 辛烷值RON", method="pls")
    totalisers = {name for name in by_name(dataset) if ".TOTAL" in name}
    left_out = set(noted(job, "input_left_out"))
    assert len(totalisers) == 28
    assert totalisers <= left_out
    assert len(left_out - totalisers) <= 3
