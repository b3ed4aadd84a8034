import pandas as pd
import pytest
from support import REFERENCE, real

import mobpred
from mobpred.datasets.splits import PUBLIC_SPLITS
from mobpred.datasets.splits.protocol import SETTINGS

pytestmark = pytest.mark.real_data
CELL = ["sampling", "order", "minutes"]


def assert_matches(ours, name, keys):
    expected = pd.read_csv(REFERENCE / name, dtype={"user": str}).set_index(keys)
    ours = ours.astype({key: expected.reset_index()[key].dtype for key in keys}).set_index(keys)
    found = ours.loc[expected.index, expected.columns].to_numpy(float)
    assert found == pytest.approx(expected.to_numpy(), abs=1e-6, nan_ok=True)


def test_geolife_equals_the_reference():
    study = mobpred.analyse(real("geolife"), study="geolife", analyses="bounds")
    assert len(study["heatmaps"]) == 162
    assert_matches(study["heatmaps"], "geolife_heatmaps.csv", CELL)
    assert_matches(study["bounds"], "geolife_users.csv", ["user", *CELL])
    solved = study["bounds"].query("sampling == 'released' and status == 'ok'")
    assert (len(solved), (solved["stationary"] > solved["bound_smith"]).sum()) == (1964, 87)
    fixed = study["heatmaps_fixed"].groupby("sampling")["users"].unique()
    assert (list(fixed["released"]), list(fixed["observed"])) == ([35], [28])


def test_studentlife_equals_the_reference():
    study = mobpred.analyse(real("studentlife"), study="studentlife", analyses="best")
    cell, place, sizes, widths = (
        *map(study.scores, ["next_cell", "next_place"]),
        *map(study.sweep, ["cell_m", "minutes"]),
    )
    bounds = study["task_bounds"].pivot(index="user", columns="task")
    people = pd.concat(
        [cell.add_prefix("cell_"), place.add_prefix("place_"), study["places"].set_index("user")],
        axis=1,
    )
    people = people.assign(
        bins=bounds["samples", "next_cell"],
        cell_bound=bounds["bound_song", "next_cell"],
        place_bound=bounds["bound_song", "next_place"],
        markov_500m=sizes[500],
        markov_5000m=sizes[5000],
        markov_40min=widths[40],
        markov_60min=widths[60],
    )
    assert len(people) == 33
    assert_matches(people.reset_index(), "studentlife_users.csv", ["user"])
    expected = {
        **{
            "cell_bound": 0.919,
            "cell_toploc": 0.527,
            "cell_markov": 0.759,
            "cell_stationary": 0.752,
        },
        **{
            "markov_500m": 0.901,
            "markov_5000m": 0.954,
            "markov_40min": 0.697,
            "markov_60min": 0.658,
        },
        **{"place_bound": 0.721, "place_toploc": 0.318, "place_markov": 0.477},
        **{"visited_once": 0.413, "exploration_rate": 0.096},
    }
    assert people[list(expected)].mean().round(3).to_dict() == expected
    assert round(cell["markov"].corr(cell["stationary"]), 3) == 0.992
    assert cell["best"].mean() > cell["markov"].mean()
    assert place["best"].mean() >= 0.56
    assert study.scores("exploration")["best"].mean() >= 0.34


def test_the_students_that_best_was_fitted_on_get_weights_that_have_not_seen_them():
    fixes = mobpred.read(real("studentlife"), users=["u00", "u27"])
    rules = {"preset": "papers", "bin_minutes": 20, "min_days": 28, "timezone": "America/New_York"}
    shared, own = (
        mobpred.evaluate(fixes, "best", **rules, dataset=dataset).per_person.query("cases == 'all'")
        for dataset in (None, "studentlife")
    )
    assert (own["log_loss"] != shared["log_loss"]).tolist() == [True, False]


def test_three_weeks_of_studentlife_get_both_tasks_by_default():
    fixes = mobpred.read(real("studentlife"))
    fixes = fixes[
        fixes["time"] < fixes.groupby("user")["time"].transform("min") + pd.Timedelta(days=21)
    ]
    study = mobpred.analyse(fixes, analyses="baselines")
    both = study.scores("next_cell").index.intersection(study.scores("next_place").index)
    assert len(both) >= 0.9 * 49


def public_split(name):
    if not all(path.exists() for path in PUBLIC_SPLITS[name].paths):
        pytest.skip(f"{name} is not under $MOBPRED_DATA")
    return PUBLIC_SPLITS[name].rows()


@pytest.mark.parametrize(
    ("name", "cases"),
    [("llm-mob-geolife", 3459), ("llm-mob-new-york", 12_141), ("gnpr-sid-new-york", 876)],
)
def test_the_public_splits_have_their_authors_cases(name, cases):
    assert (
        mobpred.evaluate(public_split(name), "markov", **SETTINGS).scores["predictions"].item()
        == cases
    )


def test_best_is_far_above_the_published_result_on_llm_mob_geolife():
    scores = mobpred.evaluate(
        public_split("llm-mob-geolife"), "best", known="next_arrival", **SETTINGS
    ).scores
    assert scores["acc_1"].item() > 0.652 and scores["acc_5"].item() > 0.875


def test_on_studentlife_70_percent_means_70_percent():
    with pytest.warns(UserWarning, match="16 of 49"):
        bands = mobpred.evaluate(real("studentlife"), "best", study="studentlife").reliability
    assert 0.65 <= bands.query("band == 0.7")["acc_1"].item() <= 0.75
