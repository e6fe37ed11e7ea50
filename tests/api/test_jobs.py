from datetime import UTC, datetime, timedelta

import pytest

from tests.harness import ENDLESS, TAGS, plant_csv, refusal, wait_for


def test_a_job_needs_only_a_dataset_and_a_target(api):
    posted = api.submit()
    assert (posted["status"], posted["method"], posted["model_id"]) == ("queued", "marquardt", None)
    job = api.read(f"/jobs/{posted['id']}", wait=50)
    assert (job["status"], job["progress"], job["error"], job["attempt"]) == ("succeeded", 1, None, 1)
    model = api.read(f"/models/{job['model_id']}")
    assert (model["job_id"], model["stop_reason"]) == (job["id"], job["stop_reason"])
    assert (model["target"], [tag["name"] for tag in model["inputs"]]) == ("rvp", TAGS)
    assert [model["metrics"][part]["rows"] for part in ("train", "validation", "test")] == [64, 16, 20]
    assert model["metrics"]["test"]["r2"] > 0.8


def test_a_jobs_times_are_in_order_and_carry_their_offset(api):
    job = api.read(f"/jobs/{api.model['job_id']}")
    times = [datetime.fromisoformat(job[name]) for name in ("created_at", "started_at", "finished_at")]
    assert times == sorted(times)
    assert abs(datetime.now(UTC) - times[0]) < timedelta(hours=1)


def test_the_history_holds_the_errors_of_the_chosen_weights(api):
    history, best = api.read(f"/jobs/{api.model['job_id']}/history"), api.model["best_iteration"]
    assert history["iteration"] == list(range(len(history["seconds"])))
    assert history["seconds"] == sorted(history["seconds"])
    for part in ("train", "validation"):
        assert history[f"{part}_rmse"][best] == pytest.approx(api.model["metrics"][part]["rmse"], rel=1e-4)


def test_the_fields_of_a_job_reach_the_training(api):
    shape = {"hidden": [3, 2], "activation": "logistic", "output": "logistic"}
    model = api.train(inputs=["temp"], max_iterations=2, test_rows=7, validation_fraction=0, **shape)
    assert model["network"] == {"inputs": 1, **shape}
    assert [model["metrics"][part]["rows"] for part in ("train", "validation", "test")] == [93, 0, 7]
    assert model["stop_reason"] == "max_iterations"
    assert api.read(f"/jobs/{model['job_id']}/history")["validation_rmse"] == [None] * 3


def test_the_same_seed_gives_the_same_model(api):
    first, again, other = (api.predict(api.train(seed=seed), api.rows()) for seed in (1, 1, 2))
    assert first == again != other


def test_a_job_says_which_columns_and_rows_it_leaves_out(api):
    job = api.submit(api.upload(plant_csv(valve=1, feed=["", "Bad", *(4 * row % 11 for row in range(98))])))
    notes = {note["code"]: note for note in job["notes"]}
    assert notes["input_left_out"]["column"] == "valve"
    assert "2 rows lack an input, most often 'feed'" in notes["rows_left_out"]["message"]


def test_a_running_job_shows_its_progress_and_its_history_so_far(api):
    job = api.start_long_job(max_seconds=600)
    progress = wait_for(lambda: api.job(job)["progress"], "progress")
    early = api.history(job)["train_rmse"]
    wait_for(lambda: api.job(job)["progress"] > progress, "more progress")
    later = api.history(job)["train_rmse"]
    assert 0 < len(early) <= len(later)
    assert later[: len(early)] == early
    assert api.read(f"/jobs/{job['id']}", wait=0.05)["status"] == "running"


def test_cancelling_frees_the_worker_and_keeps_the_history_but_no_model(api):
    job, _ = api.start_long_job(), api.start_long_job()
    waiting = api.submit()
    wait_for(lambda: api.history(job)["iteration"], "a history")
    assert api.job(waiting)["status"] == "queued"

    cancelled = api.cancel(job)
    assert (cancelled["status"], cancelled["stop_reason"]) == ("cancelled", "cancelled")
    started = api.wait_until(waiting, status="succeeded")["started_at"]
    delay = datetime.fromisoformat(started) - datetime.fromisoformat(cancelled["finished_at"])
    # The promise is about a second; the rest is for a busy machine.
    assert delay < timedelta(seconds=3)
    assert api.cancel(job) == cancelled
    assert api.history(job)["iteration"]
    assert job["id"] not in [model["job_id"] for model in api.items("/models")]


def test_a_job_cancelled_in_the_queue_never_starts(api):
    busy, _ = api.start_long_job(), api.start_long_job()
    job = api.cancel(api.submit(**ENDLESS))
    api.cancel(busy)
    api.train()
    assert (api.job(job)["status"], api.job(job)["attempt"]) == ("cancelled", 0)


def test_a_finished_job_cannot_be_cancelled(api):
    assert "already succeeded" in refusal(api.post(f"/jobs/{api.model['job_id']}/cancel"), 409)


def test_a_run_that_diverges_at_once_fails_with_a_readable_error(api):
    job = api.wait_until(api.submit(method="gdr", options={"learning_rate": 1e6}), status="failed")
    assert "diverged" in job["error"]
    assert "learning_rate" in job["error"]
    assert job["model_id"] is None
    assert api.history(job)["iteration"][0] == 0


@pytest.mark.stack("embedded")
def test_a_thinned_history_keeps_both_ends(api):
    job = {"id": api.train(method="gdr", published=True, max_iterations=200)["job_id"]}
    whole, thinned = api.history(job), api.read(f"/jobs/{job['id']}/history", points=20)
    assert len(thinned["iteration"]) <= 20
    assert [thinned["iteration"][end] for end in (0, -1)] == [0, 200]
    assert thinned["train_rmse"] == [whole["train_rmse"][n] for n in thinned["iteration"]]


def test_short_jobs_do_not_wait_behind_a_long_one_while_a_worker_is_free(api):
    long = api.submit(**ENDLESS)
    for short in [api.submit(max_iterations=1) for _ in range(4)]:
        api.wait_until(short, status="succeeded")
    assert api.job(long)["status"] == "running"
