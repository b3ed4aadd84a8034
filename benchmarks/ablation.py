"""What each kind of evidence is worth to `best`: the scores that are lost without it.

It uses no test rows, and none of the people whose figures the studies hold out. Online, the starting
weights are fitted again without the evidence, on half of the people, and scored on the other half.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from mobpred.api import training
from mobpred.api.tasks import ReadTasks
from mobpred.datasets.splits import PUBLIC_SPLITS
from mobpred.datasets.splits.protocol import PART, SETTINGS
from mobpred.datasets.studentlife import half_of
from mobpred.evaluation.metrics import mean_scores, predictions
from mobpred.predictors.best import Best
from mobpred.predictors.task import Task
from mobpred.symbols.codes import encode, first_visits
from mobpred.synthetic.sources import draw

OF_VISITS = ("contexts", "cycles", "recency", "clock", "durations", "exploring", "distances")


def online(tasks: list[Task], without: tuple[str, ...]) -> dict[str, float]:
    users = sorted({task.user for task in tasks})
    weights = {}
    for half in (users[::2], users[1::2]):
        others = [task for task in tasks if task.user not in half]
        weights |= dict.fromkeys(half, training.fitted(others, without))
    model = Best(weights=weights, without=without)
    found = scores(model, tasks)
    if tasks[0].are_visits:
        said = np.concatenate([model.explores(task) for task in tasks])
        true = np.concatenate([first_visits(task.codes)[1:] for task in tasks])
        found["exploration F1"] = 2 * (said & true).sum() / (said.sum() + true.sum())
    return found


def with_split(tasks: list[Task], without: tuple[str, ...]) -> dict[str, float]:
    model = Best(without=without).fit([own for task in tasks if (own := task.training())])
    return scores(model, [task for task in tasks if task.predictions])


def scores(model: Best, tasks: list[Task]) -> dict[str, float]:
    cases = predictions(model, tasks).assign(model="best")
    return mean_scores(cases, "model").loc["best", ["acc_1", "mrr"]].to_dict()


def validation(name: str, known: str, every: int = 1) -> list[Task]:
    """Validation rows, or else the last tenth of the training rows, in place of the test rows."""
    rows = PUBLIC_SPLITS[name].rows()
    rows = rows[rows[PART].isin(["train", "valid"]) & (rows["user"] % every == 0)]
    if not rows[PART].eq("valid").any():
        rows[PART] = rows[PART].mask(rows["time"] > rows["time"].quantile(0.9), "valid")
    rows[PART] = rows[PART].replace("valid", "test")
    return ReadTasks(rows, None, "markov", SETTINGS | {"known": known}).tasks


def show(title: str, tasks: list[Task], run: Callable, groups: tuple[str, ...]) -> None:
    whole = pd.Series(run(tasks, ()))
    lost = {f"lost without {group}": whole - pd.Series(run(tasks, (group,))) for group in groups}
    print(f"{title}, {sum(task.predictions for task in tasks):,} cases")
    print((100 * pd.DataFrame({"with all": whole} | lost).T).round(1), flush=True)


students = [task for task in training.students("next_place") if half_of(task.user) == "even"]
show("StudentLife, next place", students, online, OF_VISITS)
show("New York, training rows", training.check_ins()[::3], online, OF_VISITS)
show(
    "Geolife, cells",
    training.geolife_cells()[1::15],
    online,
    ("contexts", "cycles", "motion", "resolution"),
)
kinds = ("second_order", "routes", "shifts", "noisy_cycle", "schedule", "recency")
drawn = {(kind, seed): draw(kind, 1000, seed) for kind in kinds for seed in (0, 1)}
invented = [Task(encode(d.sequence), lambda d=d: d.times, str(key)) for key, d in drawn.items()]
show("Synthetic symbols", invented, online, OF_VISITS[:5])
for name, every in [("llm-mob-new-york", 3), ("gnpr-sid-new-york", 1)]:
    show(name, validation(name, "next_arrival", every), with_split, ("crowd", "network"))
