"""The tables `measures` and `weekly` against the peers and invented diaries, and false findings."""

import io
import time

import numpy as np
import pandas as pd
from harness import PEERS, SCRATCH, run

import mobpred
from mobpred.analyses import measures
from mobpred.analyses.prepared import Prepared
from mobpred.api.reading import read_people
from mobpred.core.notes import Notes
from mobpred.results.settings import Settings
from mobpred.summaries.chance import LEVEL
from mobpred.synthetic.cohort import DAY_MINUTES, HOME
from mobpred.synthetic.contrasts import planted_cohort
from mobpred.synthetic.devices import DEVICES, recorded
from mobpred.synthetic.lives import invented_life

FIRST_SEED, LIVES, WEEKS, ODD_WEEK = 5000, 60, 10, 6
STUDIES = 300
PEER = """
import sys, time
import geopandas, pandas as pd, trackintel
from fastmob.measures import individual
rows = pd.read_parquet({path!r})
points = geopandas.points_from_xy(rows.lon, rows.lat, crs=4326)
stays = rows.rename(columns=dict(user="user_id", time="started_at", end="finished_at"))
stays = trackintel.Staypoints(geopandas.GeoDataFrame(stays, geometry=points))
visits = rows.rename(columns=dict(user="uid", time="datetime", lon="lng"))
start = time.process_time()
found = dict(by_time=trackintel.analysis.radius_gyration(stays, "duration"))
middle = time.process_time()
for name in "radius_of_gyration uncorrelated_entropy number_of_locations distance_straight_line".split():
    found[name] = getattr(individual, name)(visits).set_index("uid").iloc[:, 0]
seconds = dict(trackintel_s=middle - start, fastmob_s=time.process_time() - middle)
pd.DataFrame(found).assign(**seconds).to_csv(sys.stdout)
"""


def measured(rows: pd.DataFrame, table: str, **settings: object) -> pd.DataFrame:
    return mobpred.analyse(rows, analyses="measures", **settings)[table].set_index("user")


def own_seconds(rows: pd.DataFrame) -> float:
    """What the tables add to a study, in which the visits and the guesses are there already."""
    settings, seconds = Settings.parse({}), 0.0
    for person in read_people(rows, None, settings, Notes()):
        prepared = Prepared(person, None)
        list(measures.rows(prepared, settings))
        start = time.process_time()
        list(measures.rows(prepared, settings))
        seconds += time.process_time() - start
    return seconds


def against_peers(diaries: pd.DataFrame) -> None:
    diaries.to_parquet(path := SCRATCH / "diaries.parquet")
    theirs = pd.read_csv(io.StringIO(run(PEERS, "-c", PEER.format(path=str(path)))[1]), index_col=0)
    stays, visits = measured(diaries, "measures"), measured(diaries.drop(columns="end"), "measures")
    for name, ours, peer in [
        ("radius by time, trackintel", stays["radius_of_gyration_m"], theirs["by_time"]),
        (
            "radius by visits, fastmob",
            visits["radius_of_gyration_m"] / 1000,
            theirs["radius_of_gyration"],
        ),
        ("entropy, fastmob", visits["place_entropy_bits"], theirs["uncorrelated_entropy"]),
        ("places, fastmob", visits["places"], theirs["number_of_locations"]),
        (
            "distance, fastmob",
            stays["km_per_day"] * stays["days"],
            theirs["distance_straight_line"],
        ),
    ]:
        print(f"{name}: at most {(ours / peer - 1).abs().max(skipna=False):.2%} apart")
    print(
        f"CPU: all our measures, in all and by week, {own_seconds(diaries):.3f} s | trackintel's one "
        f"{theirs['trackintel_s'].max():.3f} s | fastmob's four {theirs['fastmob_s'].max():.3f} s"
    )


def time_at_home() -> None:
    lives = [invented_life(FIRST_SEED + number, 28) for number in range(3)]
    truth = [
        (e.leave_minute - e.arrive_minute)[e.place == HOME].sum() / e.days / DAY_MINUTES
        for e in lives
    ]
    for device in DEVICES:
        fixes = pd.concat(recorded(life, device).assign(user=at) for at, life in enumerate(lives))
        found = measured(fixes, "measures")
        errors = 100 * (found["home_share"] - truth)
        print(
            f"time at home, {device}: {errors.mean():+.1f} points, at worst {errors.abs().max():.1f}, "
            f"with {found['accounted'].mean():.0%} accounted for"
        )


def by_week(name: str, rows: pd.DataFrame) -> None:
    weeks = 100 * measured(rows, "weekly").groupby("week")[["next_place", measures.ADJUSTED]].mean()
    late = weeks.tail(3).mean() - weeks.head(3).mean()
    print(f"{name}\n{weeks.T.assign(late_less_early=late).round(1).to_string()}")


def shuffled(diaries: pd.DataFrame, first_week: int, last_week: int) -> pd.DataFrame:
    """In those weeks, each person goes to their places in a random order."""
    week = (diaries["time"] - diaries["time"].min()).dt.days // 7 + 1
    rows, rng = diaries[["user", "time", "end", "location"]].copy(), np.random.default_rng(0)
    is_in = week.between(first_week, last_week)
    places = rows.groupby("user")["location"].transform("max")[is_in]
    rows.loc[is_in, "location"] = rng.integers(places + 1)
    return rows


def noise_attributes(name: str, rows: pd.DataFrame) -> None:
    """Five numbers and five groupings, all drawn at random."""
    study, rng, found = mobpred.analyse(rows, analyses="best"), np.random.default_rng(0), 0
    users = study["people"]["user"]
    for _ in range(STUDIES):
        table = {f"number {n}": rng.lognormal(0, 0.3 + n / 2, len(users)) for n in range(5)}
        for at, shares in enumerate(
            [[0.5] * 2, [0.5] * 2, [0.2, 0.8], [0.2, 0.3, 0.5], [0.25] * 4]
        ):
            table[f"group {at}"] = rng.choice([*"abcd"][: len(shares)], len(users), p=shares)
        found += (
            study.compare_groups(pd.DataFrame({"user": users, **table}))["p_holm"] < LEVEL
        ).any()
    print(
        f"Ten attributes of noise, {name}: a finding in {found / STUDIES:.1%} of {STUDIES} studies"
    )


print("SYNTHETIC DATA")
lives = {f"life {n}": invented_life(FIRST_SEED + n, 7 * WEEKS) for n in range(LIVES)}
diaries = pd.concat(
    [life.diary().assign(user=name) for name, life in lives.items()], ignore_index=True
)
against_peers(diaries)
time_at_home()
by_week("No change, diaries", diaries)
fixes = (recorded(life, "ten_minutes").assign(user=name) for name, life in lives.items())
by_week("No change, a fix every ten minutes", pd.concat(fixes))
by_week(f"A random week {ODD_WEEK}", shuffled(diaries, ODD_WEEK, ODD_WEEK))
by_week(f"Random from week {ODD_WEEK} on", shuffled(diaries, ODD_WEEK, WEEKS))
noise_attributes("5 people", planted_cohort(5, 28, FIRST_SEED))
noise_attributes("12 people", planted_cohort(12, 28, FIRST_SEED))
last_day = diaries["user"].map({name: 7 + 63 * at / LIVES for at, name in enumerate(lives)})
noise_attributes(
    "60 people with 1 to 10 weeks", diaries[diaries["time"].dt.day_of_year <= last_day]
)
