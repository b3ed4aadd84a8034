"""Whatever the data, the report says only what is so."""

import io
import re
import subprocess
import tarfile
from functools import partial

import numpy as np
import pandas as pd
import pytest
from support import ROOT, trace, wanderer

import mobpred
from mobpred.api.study import Study
from mobpred.core.tables import conform
from mobpred.report.findings import brief
from mobpred.report.methods import methods
from mobpred.report.omissions import lacks
from mobpred.report.questions import replies
from mobpred.report.scorecard import scorecards
from mobpred.report.terms import glossary_page
from mobpred.report.words import outwards, points
from mobpred.results.format import SCHEMAS
from mobpred.summaries.answer import answer_of
from mobpred.synthetic.contrasts import planted_cohort

QUICK = {"analyses": ["bounds", "estimates", "best"], "orders": [14, 16], "minutes": [15, 60]}


def said(study):
    return " ".join(study.findings())


def cited(study):
    return set(re.findall(r"^@\w+\{(\w+),", methods(study).bibtex, re.MULTILINE))


def test_the_answer_gives_the_place_and_then_the_cell(published):
    study = published("studentlife")
    for text, task, trivial in zip(
        study.findings(), ["next_place", "next_cell"], ["toploc_other", "stationary"], strict=False
    ):
        scores, ceilings = study.scores(task), study["task_estimates"].query("task == @task")
        means = [scores[trivial].mean(), scores["best"].mean(), ceilings["estimate"].mean()]
        shown = re.findall(
            r"([\d.]+)%(?: of the time)? \((?:90% interval: )?([\d.]+) to ([\d.]+)%\)", text
        )
        assert [mean for mean, _, _ in shown] == [f"{100 * mean:.1f}" for mean in means]
        assert all(float(low) < float(mean) < float(high) for mean, low, high in shown)
        assert text.count("90% interval") == 1
        assert text.lower().startswith(task.replace("_", " ")) and "same 33 people" in text
    assert "dropped" not in said(study)  # only rows of the call and SMS logs were


def test_a_folder_of_format_2_is_said_to_have_the_intervals_that_it_has(tmp_path):
    tables = "results/published/studentlife/tables"
    found = subprocess.run(["git", "archive", "9ab7389", tables], cwd=ROOT, capture_output=True)
    if found.returncode:
        pytest.skip("this copy has no git history")
    with tarfile.open(fileobj=io.BytesIO(found.stdout)) as archive:
        archive.extractall(tmp_path)
    old, new = (
        mobpred.load((tmp_path / tables).parent),
        mobpred.analyse(planted_cohort(3, 7, 0), analyses="best", timezone="UTC"),
    )
    own = old["answer"].query("measure == 'ceiling'")[["own_low", "own_high"]].iloc[0]
    assert "(90% interval: {} to {}%)".format(*outwards(*own)) in old.findings()[0]
    assert "own 90% interval, on average" in said(old) and "bootstrap" in methods(old).text
    assert "error of our estimator" in said(new) and "bootstrap" not in methods(new).text
    assert "own_low" not in new["answer"]


def test_someone_without_a_ceiling_is_in_none_of_the_three_means():
    fixes = pd.concat([wanderer("a", 0), wanderer("b", 1), wanderer("short", 2, days=1)])
    study = mobpred.analyse(fixes, analyses="best")
    rows = study["answer"].query("question == 'next_place'").set_index("measure")
    assert rows["users"].tolist() == [2, 2, 2]
    assert rows.loc["best", "mean"] == pytest.approx(study.scores("next_place")["best"][:2].mean())
    assert "next place leaves out 1 more person" in said(study)


def test_geolife_owns_up_to_its_clock_and_its_choice_of_people(published):
    study = published("geolife")
    best = answer_of(study).query("measure == 'best'")["mean"]
    text = " ".join(brief(study))
    assert best.iloc[0] > best.iloc[1] + 0.2 and all(f"{each:.1%}" in text for each in best)
    assert (
        "lagging clock" in text and "42 people whom Smith et al. chose from Geolife's 182" in text
    )
    assert "regression" not in methods(study).text and "cuttone2018" not in cited(study)


def test_bounds_alone_get_a_headline_and_no_word_of_a_model(published):
    study = published("geolife-182")
    rows = study["bounds"].query("order == 16 and minutes == 5 and status == 'ok'")
    assert f"limit at {rows['bound_smith'].mean():.1%}" in study.findings()[0]
    assert f"leaves out {182 - len(rows)} of the 182" in said(study)
    assert cited(study) == {
        *("smith2014", "song2010", "gorski2005", "kontoyiannis1998", "zheng2009", "mobpred")
    }
    assert methods(study).bibtex.isascii()


def test_one_person_has_no_interval_over_people(page_of):
    study = mobpred.analyse(wanderer("a", 0), **QUICK)
    assert "For 1 person" in study.findings()[0] and "(90% interval: " in study.findings()[0]
    assert "95% interval" not in said(study) + methods(study).text
    assert not re.search(r"\b1 people|\bnan\b|figure-heatmaps_intervals", page_of(study))


def test_someone_who_never_leaves_home_explores_nothing():
    home = trace(np.ones(200), user="home")
    alone = mobpred.analyse(home, analyses="baselines")
    assert "exploring" not in alone.figure_names and "first to that place" not in said(alone)
    both = mobpred.analyse(
        pd.concat([wanderer("a", 0), home]), analyses="baselines", scorecard="cuttone"
    )
    rate = both["places"]["exploration_rate"][0]
    assert f"{rate:.1%} of visits" in said(both)
    assert f"mean {rate:.1%}, n = 1" in both.figure("exploring").axes[1].get_title()
    assert both["claims"].query("published == 0.225")["ours"].item() == pytest.approx(rate)


def test_nobody_qualifies(page_of):
    study = mobpred.analyse(trace([1.0, 2, 3]), **QUICK)
    assert study.findings()[0].startswith("This study gives no answer")
    assert cited(study) == {"mobpred"} and "<figure>" not in page_of(study)


def test_a_remedy_admits_as_many_as_it_says():
    on_the_move = trace(np.arange(200) * 0.01, minutes=20, user="too sparse")
    few = trace([1.0], user="hopeless")
    fixes = pd.concat([wanderer("a", 0, days=9), wanderer("b", 1), on_the_move, few])
    settings = {"analyses": "baselines", "preset": "papers", "min_days": 7}
    strict = mobpred.analyse(fixes, **settings)
    remedy, count = re.search(r"`--set (.*?)` would admit (\d+) of them", said(strict)).groups()
    settings |= dict(pair.split("=") for pair in remedy.split())
    before, after = (
        s["people"]["has_prediction"] for s in (strict, mobpred.analyse(fixes, **settings))
    )
    assert (after & ~before).sum() == int(count) == 2


def test_location_ids_have_no_geometry_in_their_methods(page_of):
    fixes = wanderer("a", 0)
    towers = fixes.assign(location="mast-" + fixes["lat"].round(2).astype(str))
    study = mobpred.analyse(towers.drop(columns=["lat", "lon"]), **QUICK)
    assert not re.search(r"HEALPix|DBSCAN|regression|\d m\b", methods(study).text)
    assert "at which location id" in study.findings()[1] and "taken in UTC" in said(study)
    assert "mast-" not in page_of(study)


@pytest.mark.parametrize("kind", ["stay", "record"])
def test_visits_get_no_grid_of_bounds(kind, check_ins, page_of):
    rows = check_ins()
    rows = rows.assign(end=rows["time"]) if kind == "stay" else rows
    study = mobpred.analyse(rows, **QUICK)
    page, text = page_of(study), methods(study).text
    assert study["heatmaps"]["users"].any() and "figure-heatmaps" not in page
    assert "these rows are visits" in page and "Next-cell prediction leaves out everyone" in page
    assert f"Each {kind} was taken as a visit" in text and not re.search("HEALPix|silence", text)
    assert "40.133" not in page and "74.654" not in page


@pytest.mark.parametrize(
    ("minutes", "settings", "cause"),
    [
        (120, {}, "further apart than the time step"),
        (15, {"samplings": "filled"}, "trajectory ids"),
    ],
)
def test_an_empty_grid_is_given_its_own_cause(minutes, settings, cause):
    fixes = trace(wanderer("a", 0)["lat"].to_numpy(), minutes=minutes)
    assert cause in mobpred.analyse(fixes, analyses="bounds", **settings).findings()[0]


def test_dropped_events_are_not_counted_as_locations(tmp_path):
    fixes = wanderer("a", 0)
    fixes.loc[:1, "lat"] = np.nan
    fixes.assign(time=fixes["time"].dt.tz_localize(None)).to_csv(
        tmp_path / "fixes.csv", index=False
    )
    events = fixes[["user", "time"]][:20].assign(kind="sms_sent", peer="x")
    events.loc[1:5, "time"] = pd.NaT
    events.to_csv(tmp_path / "events.csv", index=False)
    study = mobpred.analyse(tmp_path / "fixes.csv", tmp_path / "events.csv", analyses="baselines")
    assert "dropped 2 rows of locations" in said(study) and "taken to be in UTC" in said(study)
    assert study["notes"].query("kind == 'dropped events'")["count"].sum() == 5


def test_a_scorecard_row_can_be_read_alone(published):
    rows = scorecards(published("geolife"))[0].rows
    assert rows[7] == {
        "Claim": "The mean refined bound, with cells of 618 m² and a step of 60 minutes",
        "Stated in": "Section VI-C",
        "Paper": "22.84%",
        "This study": "27.26%",
        "People": "6",
        "Gap": "4.42 points higher",
        "Verdict": "close",
    }
    rows += scorecards(published("studentlife"))[0].rows
    assert all(row["Stated in"] and (row["Gap"] or row["Verdict"] == "not tested") for row in rows)


def test_the_paper_is_said_to_disagree_with_itself(published):
    rows = [row for row in scorecards(published("geolife"))[0].rows if "over 70%" in row["Claim"]]
    assert {row["Verdict"] for row in rows} == {"reproduced", "not reproduced"}
    assert all("disagrees with itself" in row["Claim"] for row in rows)


def test_each_data_set_s_cautions_fit_it(published):
    geolife, students = said(published("geolife")), said(published("studentlife"))
    assert "leave out everyone" not in geolife and "uses the sequences of Smith" in geolife
    assert "18 of those are in the answer" in students and "places look ahead" in students
    assert "designed on" not in geolife and "places look ahead" not in geolife
    assert "number in brackets" in geolife


def test_an_interval_that_just_misses_zero_is_shown_so():
    assert points(-0.0381, -0.0753, -0.0009) == "-3.8 points (95% interval -7.53 to -0.09)"
    assert outwards(-0.0753, 0.0009) == ("-7.6", "0.1")


@pytest.fixture(scope="module")
def asked():
    """Person 0 has 3 visits and person 1 has 12. Odd people follow their routine less."""
    rows = planted_cohort(14, 14, 0, 0.4)
    rows = rows[rows.groupby("user").cumcount() < rows["user"].map({0: 3, 1: 12}).fillna(99)]
    people = pd.DataFrame({"user": range(14), "arm": ["steady", "restless"] * 7})
    settings = {"models": "toploc", "periods": "2024-01-08", "timezone": "Europe/Oslo"}
    return mobpred.analyse(rows, groups=people, analyses="best", **settings)


def test_who_lacks_what_is_listed_with_the_reason(asked):
    assert {(lack.result, lack.reason): list(lack.users) for lack in lacks(asked)} == {
        ("Next place and next cell", "under 5 visits, so no next place"): ["0"],
        ("Next cell", "the rows come at irregular times"): sorted(map(str, range(1, 14))),
        ("Ceiling and answer for the next place", "under 20 visits"): ["1"],
        ("Models side by side", "under 19 cases, so no ceiling"): ["0", "1"],
        ("Next place, before and after 2024-01-08", "under 5 guesses in one period"): ["1"],
        ("Next place, weekends and weekdays", "under 5 guesses in one period"): ["1"],
    }


def test_the_user_s_model_is_set_against_the_answer_s_own_figures(asked):
    model, groups, dates = (reply.text for reply in replies(asked)[:3])
    means = answer_of(asked).set_index("measure")["mean"]
    theirs = asked.scores("next_place")["toploc"].drop("1").mean()
    assert (
        f"worse than our model on the next place: {theirs:.1%} against {means['best']:.1%}" in model
    )
    assert f"below their ceiling of {means['ceiling']:.1%}" in model
    assert "toploc_other" in set(asked["comparison"]["model"])
    assert "“restless”" in groups and "1 shows more than chance" in groups
    assert "no clear difference" in dates and "learning taken out" in dates
    assert "time zone Europe/Oslo" in said(asked)


def test_a_notebook_shows_the_first_screen(asked):
    html = asked._repr_html_()
    assert html.startswith("<p>Next place") and "<code>toploc</code> does worse" in html


def test_groups_from_an_earlier_version_get_no_verdict(asked):
    older = Study(asked.settings, {name: partial(asked.get, name) for name in asked})
    older.add("groups", conform(asked["groups"].assign(p_holm=np.nan), SCHEMAS["groups"]))
    assert "An earlier version" in replies(older)[1].text and "Welch" in methods(older).text


def test_a_part_of_the_grid_is_not_scored_as_the_whole():
    study = mobpred.analyse(wanderer("a", 0), analyses="bounds", orders=14, scorecard="smith")
    assert study["claims"].dropna(subset="ours")["published"].tolist() == [0.7423]


@pytest.mark.parametrize(
    "fixes", [trace([1.0, 2, 3]), wanderer("a", 0, days=1)], ids=["nobody", "one"]
)
def test_every_further_question_survives_too_little_data(fixes):
    arms = pd.DataFrame({"user": ["a"], "arm": ["x"]})
    asked = {"groups": arms, "periods": "2024-03-05", "known": "next_arrival", "analyses": "timing"}
    study = mobpred.analyse(fixes, **asked)
    assert "Groups: There is no result" in "\n".join(brief(study))
    assert (
        "no attribute gives" in study.report() and "nan" not in " ".join(study.findings()).split()
    )


def test_the_glossary_is_the_one_that_the_report_uses():
    assert (ROOT / "docs" / "glossary.md").read_text() == glossary_page()


def test_models_that_were_scored_at_a_horizon_are_said_to_be():
    study = mobpred.analyse(wanderer("a", 0), task="next_cell", horizon="6h", analyses="best")
    assert "our model on the cell, guessed 6h ahead" in replies(study)[0].text
    assert "These figures differ from the main answer" in said(study)


def test_the_methods_credit_all_that_the_starting_weights_were_fitted_on():
    study = mobpred.analyse(wanderer("a", 0), analyses="best")
    assert {"wang2014", "yang2015", "zheng2009"} <= cited(study)


def test_a_person_with_a_handful_of_rows_has_no_horizons():
    rows = planted_cohort(people=2, days=14, seed=0)
    rows = rows[(rows["user"] == rows["user"].iloc[0]) | (rows.groupby("user").cumcount() < 12)]
    rows = rows.drop(columns="end", errors="ignore")
    assert mobpred.analyse(rows, analyses="horizons")["person_horizons"]["user"].nunique() == 1
