from tests.harness import refusal
from tests.harness.api import answer


def test_the_simulated_unit_is_stored_as_two_datasets_that_train(api):
    made = answer(api.post("/datasets/simulated", params={"days": 10}), 201)
    tags, labs = made["tags"], made["labs"]
    assert (tags["rows"], labs["rows"]) == (10 * 1440, 10 * 3)
    assert all("Simulated" in dataset["name"] for dataset in (tags, labs))
    assert all(column["unit"] for column in tags["columns"])
    assert api.train(tags, made["target"], lab_dataset_id=labs["id"])["unit"] == "kPa"
    assert "days" in refusal(api.post("/datasets/simulated", params={"days": 10_000}))
