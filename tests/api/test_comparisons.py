import pytest

from softsense.core.search import SEARCHES
from softsense.core.solvers import METHODS
from tests.harness import ENDLESS, refusal, wait_for
from tests.harness.api import ACTIVE, answer


def post(api, **fields):
    return api.post("/comparisons", json={"dataset_id": api.dataset["id"], "target": "rvp", **fields})


def once(api, comparison, condition):
    return wait_for(
        lambda: condition(now := api.read(f"/comparisons/{comparison['id']}")) and now, "the comparison"
    )


def compare(api, **fields):
    return once(api, answer(post(api, **fields), 202), lambda now: now["status"] not in ACTIVE)


def test_every_listed_method_trains_from_the_same_weights_and_split_with_its_listed_defaults(api):
    listed = api.items("/methods")
    options = {m["name"]: {name: schema["default"] for name, schema in m["options"].items()} for m in listed}
    assert set(options) == {*METHODS, *SEARCHES}
    assert all(schema["description"] for m in listed for schema in m["options"].values())

    comparison = compare(
        api, methods=list(options), options=options, split="random", seed=5, max_iterations=40
    )
    assert comparison["status"] == "succeeded"
    curves = [comparison["curves"][name] for name in METHODS]
    starts = {(curve["train_rmse"][0], curve["validation_rmse"][0]) for curve in curves}
    assert len(starts) == 1
    assert all(min(curve["train_rmse"]) < curve["train_rmse"][0] for curve in comparison["curves"].values())
    assert comparison["id"] in [item["id"] for item in api.items("/comparisons")]


def test_the_table_gives_the_first_time_at_each_level_from_the_whole_history(api):
    comparison = compare(api, methods=["marquardt", "gdr"], published=True, max_iterations=1500)
    levels = comparison["levels"]
    assert len(levels) >= 5
    assert levels[-1]["seconds"]["gdr"] is None
    assert levels[-1]["seconds"]["marquardt"] > 0
    for job in comparison["jobs"]:
        history, curve = api.history(job), comparison["curves"][job["method"]]
        assert len(curve["iteration"]) <= 1000
        assert curve["iteration"][-1] == history["iteration"][-1]
        assert set(curve["validation_rmse"]) <= set(history["validation_rmse"])
        for level in levels:
            times = (
                s
                for s, e in zip(history["seconds"], history["train_rmse"], strict=True)
                if e <= level["train_rmse"]
            )
            assert level["seconds"][job["method"]] == next(times, None)


def test_options_go_to_the_methods_that_have_them_or_are_named(api):
    options = {"learning_rate": 0.01, "momentum": {"learning_rate": 0.02}}
    comparison = compare(
        api, methods=["gdr", "momentum", "bfgs"], options=options, validation_fraction=0, max_iterations=2
    )
    sent = [job["request"]["options"] for job in comparison["jobs"]]
    assert sent == [{"learning_rate": 0.01}, {"learning_rate": 0.02}, {}]
    assert comparison["curves"]["gdr"]["validation_rmse"] == [None] * 3


def test_its_jobs_run_side_by_side_and_are_cancelled_together(api):
    fields = {name: value for name, value in ENDLESS.items() if name != "method"}
    comparison = answer(post(api, methods=["gdr", "adaptive", "oss"], **fields), 202)
    once(api, comparison, lambda now: [job["status"] for job in now["jobs"]].count("running") == 2)
    cancelled = answer(api.post(f"/comparisons/{comparison['id']}/cancel"))
    assert {cancelled["status"]} == {job["status"] for job in cancelled["jobs"]} == {"cancelled"}


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"methods": []}, "at least 1"),
        ({"methods": ["gdr", "gdr"]}, "twice"),
        ({"methods": ["gdr", "trainlm"]}, "marquardt"),
        ({"methods": ["gdr"], "method": "gdr"}, "unknown"),
        ({"methods": ["gdr"], "options": {"max_damping": 1}}, "max_damping"),
        ({"methods": ["gdr"], "options": {"gdr": {"learning_rate": -1}}}, "learning_rate"),
        ({"methods": ["gdr", "taguchi"], "hidden": [500]}, "orthogonal"),
    ],
)
def test_a_comparison_with_one_impossible_job_queues_none(api, fields, words):
    before = len(api.items("/jobs"))
    assert words in refusal(post(api, **fields))
    assert len(api.items("/jobs")) == before
