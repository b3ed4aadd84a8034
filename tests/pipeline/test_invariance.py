"""Names, the order of files and the number of shards change no result."""

import numpy as np
import pandas as pd
import pytest
from support import trace

from mobpred.pipeline.plan import Plan

ANALYSES = {"analyses": "baselines,best", "repeats": "keep"}


def check_ins(rng):
    """Bare dates, so that most rows are tied, and venues that people share."""
    parts = []
    for user in range(6):
        days = np.sort(rng.integers(25, size=60))
        venue = (np.cumsum(rng.choice([1, 1, 1, 2, 3], 60)) % 5) + user % 3
        date = pd.Timestamp("2024-03-04") + pd.to_timedelta(days, "D")
        parts.append(pd.DataFrame({"user": user, "date": date, "venue": venue}))
    return pd.concat(parts).sort_values("date", kind="stable")


def results(folder, rows, settings, people=range(6), venues=range(7), files=range(3), shards=1):
    (data := folder / "data").mkdir(parents=True)
    named = rows.assign(user=np.take(people, rows["user"]), venue=np.take(venues, rows["venue"]))
    for name, part in zip(files, np.array_split(np.arange(len(rows)), 3), strict=True):
        named.iloc[part].to_csv(data / f"{name}.csv", index=False)
    plan = Plan.from_config({"data": data, "results": folder / "out", "shards": shards, **settings})
    for job in [*map(plan.reading, plan.batches), *map(plan.fitting, plan.fitted("study"))]:
        job.run(cores=1)
    study = plan.building("study").make_tables(folder, cores=1)
    found = {name: study[name] for name in study if name != "inputs"}
    back = {str(name): user for user, name in enumerate(people)}
    for name, table in found.items():
        if "user" in table:
            table = table.assign(user=table["user"].map(back)).sort_values("user", kind="stable")
            found[name] = table.reset_index(drop=True)
    return found


@pytest.fixture(scope="module", params=[(0, {}), (1, {"split": 0.7})], ids=["online", "split"])
def cohort(request, tmp_path_factory):
    seed, settings = request.param[0], ANALYSES | request.param[1]
    rows = check_ins(np.random.default_rng(seed))
    return seed, rows, settings, results(tmp_path_factory.mktemp("plain"), rows, settings)


@pytest.mark.parametrize("change", ["people", "venues", "files", "shards"])
def test_no_result_changes(cohort, change, tmp_path):
    seed, rows, settings, expected = cohort
    rng = np.random.default_rng(seed)
    changes = {
        "people": rng.permutation(6) + 97,
        "venues": rng.permutation(7) + 97,
        "files": [2, 0, 1],
        "shards": 3,
    }
    found = results(tmp_path, rows, settings, **{change: changes[change]})
    assert list(found) == list(expected) and len(found["answer"])
    for name in expected:
        pd.testing.assert_frame_equal(
            found[name], expected[name], check_categorical=False, rtol=0, atol=1e-9, obj=name
        )


@pytest.mark.parametrize("has_user_column", [True, False])
@pytest.mark.parametrize(
    ("usual", "stray", "expected"),
    [("12", "none", "12"), ("12", "007", "12"), ("1,200", "35", 1200), ("1,200", "3,5", 1.2)],
)
def test_every_shard_reads_a_column_of_context_alike(
    tmp_path, has_user_column, usual, stray, expected
):
    (data := tmp_path / "data").mkdir()
    for user in "abcdef":
        rows = trace([1.0, 2, 3], user=user).assign(
            steps=[usual, usual, stray if user == "f" else usual]
        )
        rows.drop(columns=[] if has_user_column else "user").to_csv(
            data / f"{user}.csv", index=False
        )
    for shards in (1, 4):
        config = {"data": data, "results": tmp_path / f"{shards}", "shards": shards}
        plan = Plan.from_config(config | {"context": "steps"})
        for batch in plan.batches:
            plan.reading(batch).run(cores=1)
        found = [
            person.context_labels["steps"][first] if person.context_labels else first
            for shard in range(shards)
            for person in plan._shard("study", shard).read()[1]
            for first in person.context["steps"][:1]
        ]
        assert found == [expected] * 6
