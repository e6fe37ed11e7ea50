import pytest

from softsense.errors import Invalid
from softsense.tables.names import find_name

NAMES = ["feed_flow", "RVP", "rvp", "top_temp"]


@pytest.mark.parametrize(("wanted", "found"), [("rvp", "rvp"), ("RVP", "RVP"), (" Top_Temp ", "top_temp")])
def test_an_exact_name_wins_and_case_and_padding_are_forgiven(wanted, found):
    assert find_name(wanted, NAMES, "target") == found


@pytest.mark.parametrize(
    ("wanted", "offer"), [("Rvp", "'RVP', 'rvp'"), ("top_tmp", "'top_temp'"), ("?", "'")]
)
def test_an_unknown_or_ambiguous_name_gets_the_nearest(wanted, offer):
    with pytest.raises(Invalid, match=f"The target .* is not a column. The nearest names are {offer}"):
        find_name(wanted, NAMES, "target")


def test_an_absurd_name_gets_a_short_answer():
    with pytest.raises(Invalid) as refusal:
        find_name("ab" * 10**6, [f"{'ab' * 100}{number}" for number in range(1000)], "input")
    assert len(str(refusal.value)) < 400
