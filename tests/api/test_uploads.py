"""Reading options as the API takes them, and files of many tags."""

import gzip

import pytest

from softsense.tables import ReadOptions
from tests.harness import ROOT, refusal

FILE = "when;a\n01/02/2026 12:00;-1\n02/02/2026 12:00;-2\n03/02/2026 12:00;<4\n"


def counts(dataset):
    return [column["count"] for column in dataset["columns"]]


def test_a_refusal_names_the_option_that_settles_it(api):
    assert "`day_first`" in refusal(api.post("/datasets", content=FILE))
    assert api.upload(FILE, day_first=True)["time"]["end"] == "2026-02-03T12:00:00Z"


def test_reading_again_changes_only_the_options_given(api):
    first = api.upload(
        gzip.compress(FILE.encode()), day_first=True, missing=["-1", "-2"], lab_notation="half"
    )
    assert (counts(first), first["columns"][0]["max"]) == ([1], 2)
    again = api.post(f"/datasets/{first['id']}/reread", params={"timezone": "Europe/Oslo"}).json()
    assert (again["columns"], again["time"]["start"]) == (first["columns"], "2026-02-01T11:00:00Z")
    assert counts(api.post(f"/datasets/{again['id']}/reread", params={"missing": "-1"}).json()) == [2]


@pytest.mark.parametrize("query", ["header_row=-1", "layout=tall", "time_format=iso", "keep=some"])
def test_an_option_with_a_wrong_value_is_named(api, query):
    assert query.partition("=")[0] in refusal(api.post(f"/datasets?{query}", content="a\n1\n"))


@pytest.mark.stack("embedded")
def test_two_thousand_tags_are_read_wide_or_long(api):
    tags = [f"TI{number}" for number in range(2000)]
    wide = "".join([",".join(["time", *tags]), *(f"\n2026-03-0{day}" + f",{day}.5" * 2000 for day in (1, 2))])
    rows = (
        f"\n{tag},2026-03-0{day} 00:00:00.{at:04},{day}.5" for day in (1, 2) for at, tag in enumerate(tags)
    )
    for file, times in ((wide, 2), ("tag,time,value" + "".join(rows), 4000)):
        dataset = api.upload(file)
        assert (dataset["rows"], counts(dataset)) == (times, [2] * 2000)


def test_the_manual_explains_every_option():
    manual = (ROOT / "docs" / "files.md").read_text(encoding="utf-8")
    assert [name for name in ReadOptions.model_fields if f"| `{name}` |" not in manual] == []
