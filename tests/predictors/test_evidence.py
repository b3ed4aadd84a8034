"""Each kind of evidence finds a signal that is planted for it, and `best` misses it without."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support import METRE, trace

import mobpred
from mobpred.api.tasks import ReadTasks
from mobpred.evaluation.scoring import accuracy, score, score_all
from mobpred.predictors import ALL_PREDICTORS
from mobpred.predictors.best import BEST, Best
from mobpred.predictors.evidence._nearest import nearest_earlier
from mobpred.predictors.questions import Questions
from mobpred.predictors.task import Information, Task
from mobpred.predictors.weights import shared_weights
from mobpred.symbols.codes import encode, first_visits
from mobpred.symbols.spaces import Cells, Places

GROUPS = ("contexts", "cycles", "recency", "clock", "durations", "exploring", "distances")
START, COUNT = pd.Timestamp("2024-03-04", tz="UTC"), 700


def visits(places, hours, **more):
    times = START + pd.to_timedelta(np.cumsum(hours) * 60 // 1, "m")
    task = Task(encode(np.asarray(places)), lambda: times, are_visits=True, **more)
    count = len(task.first_items)
    return replace(
        task, space=Places(np.arange(count), np.full(count, None), *np.zeros((2, count)), 50)
    )


def grown(start, following):
    while len(start) < COUNT:
        start.append(following(start))
    return np.array(start)


def planted(group, rng):
    """A task in which that evidence is the plainest way to the next place."""
    hours, noise = rng.uniform(1, 30, COUNT), lambda: rng.random() < 0.1
    if group == "contexts":
        table = rng.integers(3, size=(3, 3, 3))
        return visits(
            grown([0, 1, 2], lambda s: rng.integers(3) if noise() else table[*s[-3:]]), hours
        )
    if group == "cycles":
        cycle = rng.integers(4, size=41)
        return visits(
            grown([], lambda s: rng.integers(4) if noise() else cycle[len(s) % 41]), hours
        )
    if group == "recency":  # a favourite, which changes now and then
        return visits(
            np.where(rng.random(COUNT) < 0.5, np.arange(COUNT) // 50, rng.integers(14, size=COUNT)),
            hours,
        )
    if group == "clock":
        return visits(np.roll(np.cumsum(hours) % 24 // 6, 1).astype(int), hours)
    if group == "durations":  # each place has a trip of its own length
        places = rng.integers(4, size=COUNT)
        return visits(
            places,
            3.0**places * rng.uniform(0.9, 1.1, COUNT),
            information=Information("next_arrival"),
        )
    places = np.append(np.arange(8), rng.integers(8, size=COUNT - 8))
    spots = np.append(
        np.arange(8), np.roll(places, -1)[8:]
    )  # each visit ends up beside the next place
    return visits(places, hours, lat=50 + 3000 * METRE * spots, lon=np.zeros(COUNT))


def late_accuracy(model, task):
    return score(model, task).hits[COUNT // 2 :].mean()


@pytest.mark.parametrize(
    ("group", "level"),
    [
        ("contexts", 0.8),
        ("cycles", 0.8),
        ("recency", 0.4),
        ("clock", 0.8),
        ("durations", 0.85),
        ("distances", 0.8),
    ],
)
def test_a_kind_of_evidence_finds_its_signal(group, level):
    """The kinds overlap, so each is also tried alone."""
    task = planted(group, np.random.default_rng(0))
    alone, none = (Best(without=tuple(set(GROUPS) - {kept})) for kept in (group, None))
    found = [late_accuracy(model, task) for model in (BEST, alone, none)]
    assert min(found[:2]) > level > found[2] + 0.05, found


def test_the_rate_of_exploring_tells_when_a_place_will_be_new():
    rng = np.random.default_rng(0)
    hours = rng.uniform(1, 30, COUNT)
    is_new = np.roll(np.cumsum(hours) // 24 % 7 >= 5, 1)  # after a visit at the weekend
    task = visits(np.where(is_new, 9 + np.arange(COUNT), rng.integers(3, size=COUNT)), hours)
    alone, none = (Best(without=tuple(set(GROUPS) - {kept})) for kept in ("exploring", None))
    right = [
        np.mean((model.explores(task) == first_visits(task.codes)[1:])[COUNT // 2 :])
        for model in (BEST, alone, none)
    ]
    assert min(right[:2]) > 0.85 > right[2] + 0.1, right


def test_a_column_tells_when_a_long_stay_ends():
    rng = np.random.default_rng(0)
    alarm = rng.random(3000) < 0.04
    codes = encode(np.append(0, np.cumsum(alarm)[:-1] % 2))
    task = Task(codes, columns={"alarm": 1.0 * alarm}, information=Information(context=("alarm",)))
    with_it, without = (
        score(m, task).hits[alarm[:-1]][-50:].mean() for m in (BEST, Best(without=("columns",)))
    )
    assert with_it > 0.9 and without < 0.1


def with_split(places, hours, without):
    """People × visits, of which the last five are scored."""
    people, length = places.shape
    rows = pd.DataFrame({"user": np.arange(people).repeat(length), "place": places.ravel()})
    rows["time"] = START + pd.to_timedelta(np.cumsum(hours, axis=1).ravel(), "h")
    rows["part"] = np.tile(["train"] * (length - 5) + ["test"] * 5, people)
    tasks = ReadTasks(rows, None, "markov", {"split": "part", "timezone": "UTC"}).tasks
    model = Best(without=without).fit([task.training() for task in tasks])
    return np.mean([each.hits for each in score_all(model, tasks, 1)])


def test_the_crowd_knows_where_a_road_leads():
    rng = np.random.default_rng(0)
    places, hours = (
        (rng.integers(40, size=(20, 1)) + np.arange(15)) % 40,
        rng.integers(1, 30, (20, 15)),
    )
    assert with_split(places, hours, ()) > 0.9 and with_split(places, hours, ("crowd",)) == 0


def test_the_network_finds_a_rule_that_no_weighted_sum_can_hold(monkeypatch):
    """At weekends everyone goes back, and on other days on to the place that was seen longest ago."""
    rng = np.random.default_rng(0)
    monkeypatch.setattr("mobpred.predictors.best.MAX_NETWORKS", 1)
    hours, places = rng.integers(1, 168, (70, 45)), np.empty((70, 45), int)
    for person, days in enumerate(np.cumsum(hours, axis=1) // 24 % 7):
        latest = [4 * person + each for each in range(4)]
        for at, day in enumerate(days):
            places[person, at] = latest[0]
            latest.insert(0, latest.pop(1 if day >= 5 else -1))
    found = [with_split(places, hours, without) for without in ((), ("network",))]
    assert found[0] > 0.95 and found[1] < 0.9, found


def voyage(turn, lon=10.0, count=200):
    """Four kilometres a step, from a course of north-east."""
    metres = np.cumsum(4000 * np.exp(1j * (0.6 + np.cumsum(np.broadcast_to(turn, count)))))
    lat = 40 + metres.imag * METRE
    east = np.cumsum(np.diff(metres.real, prepend=0) * METRE / np.cos(np.radians(lat)))
    return trace(lat, (lon + east + 180) % 360 - 180)


def in_cells(fixes, **size):
    lat, lon = fixes["lat"].to_numpy(), fixes["lon"].to_numpy()
    cells, times = Cells(lat, lon, **size), pd.DatetimeIndex(fixes["time"])
    task = Task(encode(cells.keys), lambda: times, step_minutes=15, lat=lat, lon=lon)
    return replace(task, space=cells.taken(task.first_items))


@pytest.mark.parametrize("size", [{"size_m": 3000}, {"order": 11}])
@pytest.mark.parametrize("lon", [10, 178])
def test_motion_follows_a_ship_as_well_as_a_ruler_does(size, lon):
    task = in_cells(voyage(np.random.default_rng(0).normal(0, 0.04, 200), lon), **size)
    ruler = accuracy(ALL_PREDICTORS["ruler"], task)
    assert accuracy(BEST, task) > ruler - 0.03 > 0.75
    assert accuracy(Best(without=("motion",)), task) < 0.1


def test_motion_learns_a_turn_that_a_ruler_misses():
    task = in_cells(voyage(np.resize([0.9, -0.9], 200)), size_m=1000)
    assert accuracy(BEST, task) > 0.8 and accuracy(ALL_PREDICTORS["ruler"], task) < 0.1


def test_the_ceiling_of_a_ship_is_not_below_the_ruler():
    fixes = voyage(np.random.default_rng(1).normal(0, 0.04, 200))
    assert mobpred.evaluate(fixes, "ruler", "next_cell", cell_m=3000).ceiling["gap"].item() >= 0


def test_a_long_stay_is_looked_at_only_now_and_then():
    rng = np.random.default_rng(0)
    spots = np.repeat(np.arange(20) % 3, rng.integers(200, 400, 20))
    task = in_cells(trace(50.002 + spots / 10 + rng.normal(0, 5 * METRE, len(spots))), size_m=5000)
    assert len(Questions(task).open_steps()) < len(spots) / 20
    chances = BEST.rank(task, task.targets, 3).chances
    stays = spots[1:] == spots[:-1]
    assert chances[stays, 0][1000:].mean() == pytest.approx(stays.mean(), abs=0.01)
    assert (chances.sum(axis=1) <= 1 + 1e-9).all()
    assert (
        score(BEST, task, 3).rank[~stays][5:] > 0
    ).all()  # it still knows where a move would lead


def test_a_stay_that_flickers_between_cells_is_still_one_stay():
    """On the edge of two cells, 70% of the fixes fall in the first, wherever the last one fell."""
    rng = np.random.default_rng(0)
    edge = 500 * METRE * np.round(50 / (500 * METRE))
    task = in_cells(trace(edge + np.where(rng.random(20_000) < 0.7, 5, -5) * METRE), size_m=500)
    assert len(task.first_items) == 2
    assert len(Questions(task).open_steps()) < 3000  # of 8,400 changes
    assert accuracy(BEST, task) == pytest.approx(0.7, abs=0.02)
    assert accuracy(ALL_PREDICTORS["stationary"], task) == pytest.approx(0.58, abs=0.02)


def test_the_nearest_earlier_states_are_those_of_a_brute_force():
    states = np.random.default_rng(0).normal(size=(4, 60)).astype(np.float32)
    for now, found in enumerate(nearest_earlier(states, 3, 20)):
        earlier = sorted(
            range(max(now - 20, 0), now),
            key=lambda at: np.linalg.norm(states[:, at] - states[:, now]),
        )
        assert found.tolist() == [*earlier, -1, -1, -1][:3]


def test_the_stored_weights_are_for_the_present_features():
    stays = planted("distances", np.random.default_rng(0))
    for task in (
        stays,
        replace(stays, ends=stays.times),
        Task(stays.codes),
        in_cells(voyage(0), order=11),
    ):
        choices, _ = next((questions := Questions(task)).at(np.arange(5)))
        assert set(choices.names) == set(shared_weights()[questions.name])


def test_the_resolution_tells_from_the_start_that_large_cells_are_left_less_often():
    def staying(model, size_m):
        task = in_cells(trace(np.full(3, 50.0)), size_m=size_m)
        return model.rank(task, task.targets, 1).chances[0, 0]

    blind = Best(without=("resolution",))
    assert staying(BEST, 5000) > staying(BEST, 50) + 0.1
    assert staying(blind, 5000) == staying(blind, 50)


def flickering_life(seed):
    """Stays of up to ten hours at five spots, with 6 m of noise."""
    rng = np.random.default_rng(seed)
    spots = np.repeat(rng.integers(5, size=60), rng.integers(10, 40, 60))[:600]
    return trace(50 + spots / 100 + rng.normal(0, 6 * METRE, 600))


@pytest.mark.parametrize("seed", range(3))
def test_no_guess_during_a_flickering_stay_changes_with_later_fixes(seed, monkeypatch):
    monkeypatch.setattr("mobpred.predictors.questions.FLICKERS_WEIGHED", 20)
    real = flickering_life(seed)
    task = in_cells(real, size_m=15)
    before = BEST.rank(task, task.targets, 3)
    quiet = np.setdiff1d(task.steps, Questions(task).open_steps())
    for step in quiet[:: len(quiet) // 8]:
        other = in_cells(real.assign(lat=real["lat"] + (real.index > step) / 10), size_m=15)
        after = BEST.rank(other, other.targets, 3)
        assert (before.places[: step + 1] == after.places[: step + 1]).all()
        assert before.chances[: step + 1] == pytest.approx(after.chances[: step + 1], abs=1e-5)


def test_cell_sizes_that_share_their_work_score_as_each_does_alone():
    fixes, grid = flickering_life(0), {"analyses": "estimates", "minutes": [15, 30]}
    together = mobpred.analyse(fixes, orders=[18, 12], **grid)["achieved"].query("order == 12")
    alone = mobpred.analyse(fixes, orders=[12], focus_order=12, **grid)["achieved"]
    assert together["best"].tolist() == alone["best"].tolist()
