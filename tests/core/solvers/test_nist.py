from benchmarks import nist
from tests.harness import public_file


def test_marquardt_matches_the_certified_parameters_from_at_least_50_of_54_starts():
    public_file("nist/Nelson.dat")
    solved = [case.matches(nist.solve_ours(case)) for case in nist.cases()]
    assert len(solved) == 54
    assert sum(solved) >= 50
