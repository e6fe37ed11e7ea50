"""Long files, a time for each tag, quality codes and lab exports."""

import pytest

from softsense.errors import Invalid
from tests.tables.reading import clock, codes, notes, read, units, values

DAY = "2025-03-14"
ROWS = [
    ("TI1", "10:00", 1.5),
    ("FI2", "10:05", 70),
    ("TI1", "10:10", 2.5),
    ("FI2", "10:10", 80),
    ("TI1", "10:20", 3.5),
    ("FI2", "10:25", 75),
]
VALUES = {"TI1": [1.5, 2.5, 3.5], "FI2": [70, 80, 75]}


def long(header, form="{tag},{time},{value},{quality}", good="", bad=None):
    """ROWS, of which the third has the quality `bad`."""
    lines = (
        form.format(
            tag=tag,
            time=f"{DAY} {time}",
            value=value,
            quality=bad if place == 2 and bad is not None else good,
        )
        for place, (tag, time, value) in enumerate(ROWS)
    )
    return "\n".join([header, *lines]).strip()


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("tag,time,value", "{tag},{time},{value}"),
        ("Timestamp,Value,Name", "{time},{value},{tag}"),
        ("Server,Tag Name,Description,Time,Value,Units", "pi1,{tag},About {tag},{time},{value},kPa"),
        ("Messstelle;Zeit;Wert", "{tag};{time};{value}"),
        ("mittaus,aika,arvo", "{tag},{time},{value}"),
        ("", "{tag},{time},{value}"),
        ("", "{tag},{time},{value},192"),
    ],
)
def test_a_long_file_gives_each_tag_its_own_clock(header, form):
    table = read(long(header, form))
    assert values(table) == VALUES
    assert clock(table.columns[1].times) == ["10:05", "10:10", "10:25"]
    assert clock(table.times) == ["10:00", "10:05", "10:10", "10:20", "10:25"]


def test_tags_may_be_numbers_with_values_in_a_column_for_each_type():
    text = (
        "tagid,intvalue,floatvalue,dataintegrity,t_stamp\n1,5,,192,1741971960000\n2,,1.5,192,1741971960000\n"
    )
    assert values(read(text)) == {"1": [5], "2": [1.5]}


def test_several_values_for_each_tag_are_each_a_series():
    assert list(values(read(long("tag,time,low,high", "{tag},{time},{value},99")))) == [
        "TI1 low",
        "TI1 high",
        "FI2 low",
        "FI2 high",
    ]


@pytest.mark.parametrize("header", ["operator", "name", "crew"])
def test_a_column_of_labels_does_not_make_a_file_long(header):
    rows = "".join(f"{DAY} 1{hour}:00,{'AB'[hour % 2]},{hour}\n" for hour in range(8))
    assert values(read(f"time,{header},rvp\n{rows}"))["rvp"] == list(range(8))


def test_the_layout_can_be_overruled():
    assert list(values(read(long("tag,time,value,x"), layout="wide"))) == ["tag", "value", "x"]
    assert values(read(long("batch,time,x,y", good=1), tag_column=["batch"], value_column="x")) == VALUES


@pytest.mark.parametrize(
    ("header", "good", "bad"),
    [
        ("tag,time,value,quality", 192, 0),
        ("tag,time,value,quality", 192, 64),
        ("tag,time,value,quality", "Good", "Bad"),
        ("tag,time,value,status", "Good", "Überlauf"),
        ("tag,time,value,status", "", "Comm Fail"),
        ("tag,time,value,Questionable", "False", "True"),
        ("tag,time,value,StatusCode", 0, "0x80000000"),
        ("VarName,TimeString,VarValue,Validity", 1, 0),
        ("NAME,TS,VALUE,STATUS", 0, 1),
        ("TagName,TimeStamp,Value,Confidence", 100, 0),
        ("", 192, 24),
    ],
)
def test_a_bad_quality_is_a_gap(header, good, bad):
    text = long(header, good=good, bad=bad)
    assert values(read(text)) == VALUES | {"TI1": [1.5, None, 3.5]}
    assert "1 value" in notes(read(text))["bad_quality", "TI1"]
    assert values(read(text, good_quality=["all"])) == VALUES


def test_codes_that_could_mean_either_are_asked_for():
    text = long("tag,time,value,quality", good=0, bad=1)
    with pytest.raises(Invalid, match=r"'0', '1'.*`good_quality`"):
        read(text)
    assert values(read(text, good_quality=["0"]))["TI1"] == [1.5, None, 3.5]


@pytest.mark.parametrize(
    "header",
    [
        "time,A1,A1 Quality,B1,B1 Quality",
        "time,A1,Status,B1,Status",
        ",A1,,B1,\ntime,Value,Quality,Value,Quality",
    ],
)
def test_a_wide_file_may_have_a_quality_for_each_tag(header):
    table = read(f"{header}\n{DAY} 10:00,1,192,2,192\n{DAY} 11:00,3,0,4,192\n")
    assert values(table) == {"A1": [1, None], "B1": [2, 4]}


def test_a_status_or_a_quality_may_be_a_tag():
    assert values(read("P1,P1 Status,quality\n1.5,0,5\n2.5,1,6\n")) == {
        "P1": [1.5, 2.5],
        "P1 Status": [0, 1],
        "quality": [5, 6],
    }


@pytest.mark.parametrize(
    "header",
    [
        "Time,A1,Time,B1",
        "A1,,B1,",
        "A1 Time,Value,B1 Time,Value",
        "A1,,B1,\nTimestamp,Value,Timestamp,Value",
        "Sample time,A1,Time,B1",
    ],
)
@pytest.mark.parametrize("ending", [",,", ""])
def test_each_tag_may_have_its_own_time_column(header, ending):
    table = read(f"{header}\n{DAY} 10:00,1,{DAY} 10:30,2\n{DAY} 11:00,Bad{ending}\n{DAY} 12:00,3{ending}\n")
    assert values(table) == {"A1": [1, None, 3], "B1": [2]}
    assert clock(table.times) == ["10:00", "10:30", "11:00", "12:00"]


def test_each_tag_resolves_the_repeated_hour_for_itself():
    rows = "".join(f"{tag},2025-10-26 02:30,{value}\n" for tag in "AB" for value in (1, 1))
    table = read("tag,time,value\n" + rows, timezone="Europe/Berlin")
    assert [clock(column.times) for column in table.columns] == [["00:30", "01:30"]] * 2


LAB = f"""Sample ID,Sample Point,Result Date,Sampled Date,Analysis,Component,Result,Units,Status
1,Bottoms,{DAY} 09:00,{DAY} 06:00,D5191,RVP,58.1H,kPa,Authorised
1,Bottoms,{DAY} 09:00,{DAY} 06:00,D5453,Sulphur,<0.5,mg/kg,Authorised
2,Bottoms,{DAY} 17:00,{DAY} 14:00,D5191,RVP,58.1,KPA,Out of spec
2,Bottoms,{DAY} 17:30,{DAY} 14:00,D5191,RVP,8.4,psi,Cancelled
3,Bottoms,,{DAY} 22:00,D5191,RVP,,kPa,In progress
3,Bottoms,,{DAY} 22:00,D5453,Sulphur,,mg/kg,Not started
"""
FEED = f"4,Feed,{DAY} 09:00,{DAY} 07:00,D5191,RVP,80,kPa,Authorised\n"


def test_a_lab_export_is_read_at_its_sample_times_without_cancelled_results():
    table = read(LAB)
    assert values(table) == {"RVP": [58.1, 58.1], "Sulphur": [0.5]}
    assert units(table) == {"RVP": "kPa", "Sulphur": "mg/kg"}
    assert clock(table.times) == ["06:00", "14:00"]
    assert {("cancelled_results", "RVP"), ("lab_notation", "Sulphur")} <= set(notes(table))


@pytest.mark.parametrize("header", ["Sample Point", "Location"])
def test_several_sample_points_are_part_of_the_names(header):
    assert list(values(read(LAB.replace("Sample Point", header) + FEED))) == [
        "Bottoms RVP",
        "Bottoms Sulphur",
        "Feed RVP",
    ]


def test_a_sample_point_under_an_unknown_header_is_found_by_its_results():
    rows = "".join(
        f"{DAY} 1{at}:00,{'Top' if at % 2 else 'Base'},RVP,{50 + at % 2 * 30 + at}\n" for at in range(8)
    )
    assert list(values(read("Sampled,Kohde,Component,Result\n" + rows))) == ["Base RVP", "Top RVP"]


def test_one_component_by_two_analyses_is_two_series():
    table = read(LAB + f"1,Bottoms,{DAY} 09:00,{DAY} 06:00,D323,RVP,57,kPa,Authorised\n")
    assert list(values(table)) == ["D5191 RVP", "Sulphur", "D323 RVP"]


def test_a_lab_export_may_have_a_column_for_each_component():
    rows = f"Top,{DAY} 06:00,1,2,OK\nBase,{DAY} 06:00,3,,OK\nTop,{DAY} 07:00,9,9,Cancelled\n"
    assert values(read("Sample point,Sampled,RVP,T95,Status\n" + rows)) == {
        "Top RVP": [1],
        "Top T95": [2],
        "Base RVP": [3],
    }
    assert values(read("Sampled,RVP,Status\n2025-01-01,1,Final\n2025-01-02,2,Rejected\n")) == {"RVP": [1]}


@pytest.mark.parametrize(
    "text",
    [
        LAB.replace("Cancelled", "Authorised"),
        f"Sampled,RVP,Unit\n{DAY} 06:00,58.1,kPa\n{DAY} 07:00,8.4,psi\n",
    ],
)
def test_mixed_units_are_refused_until_one_is_chosen(text):
    with pytest.raises(Invalid, match=r"'RVP'.*'kPa', 'psi'.*`unit`"):
        read(text)
    table = read(text, unit=["psi"])
    assert [value for value in values(table)["RVP"] if value] == [8.4]
    assert "other_units" in codes(table)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (LAB.replace("Result Date,Sampled Date", "Date 1,Date 2"), "'Date 1' and 'Date 2'.*`time_column`"),
        (long("tag,time,Raw value,Value", good=999), "different values.*`value_column`"),
        ("tag,value\nA,1\nB,2\n", "has no times"),
    ],
)
def test_a_choice_that_the_file_leaves_open_is_named(text, cause):
    with pytest.raises(Invalid, match=cause):
        read(text)


def test_a_component_may_be_called_name_and_a_status_be_a_letter():
    rows = "".join(
        f"{DAY} 0{hour}:00,D86,{name},{hour},{status}\n"
        for hour, name, status in [(1, "IBP", "A"), (1, "FBP", "C"), (2, "IBP", "X")]
    )
    text = "SAMPLED_DATE,ANALYSIS,NAME,FORMATTED_ENTRY,STATUS\n" + rows
    assert values(read(text)) == {"IBP": [1], "FBP": [1]}
    with pytest.raises(Invalid, match=r"'A', 'C'.*`good_quality`"):
        read(text.replace(",X", ",A"))


def test_a_tag_is_not_taken_for_a_status():
    rows = "".join(
        f"{tag},{DAY} 0{hour}:00,{hour}\n" for hour in (1, 2) for tag in ("REJECT_FLOW", "GOODS_IN")
    )
    assert values(read("mittaus,aika,arvo\n" + rows)) == {"REJECT_FLOW": [1, 2], "GOODS_IN": [1, 2]}


def test_parts_of_the_plant_that_share_columns_are_told_apart():
    rows = "".join(f"{DAY} 0{place // 2}:00,R{place % 2},{place},9\n" for place in range(6))
    assert list(values(read("time,Unit,T,P\n" + rows))) == ["R0 T", "R0 P", "R1 T", "R1 P"]
