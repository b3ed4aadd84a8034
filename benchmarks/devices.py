"""The same invented lives through every kind of device, beside trackintel and fastmob."""

import numpy as np
import pandas as pd
from harness import PEERS, SCRATCH, run

import mobpred
from mobpred.datasets.download import kept_at
from mobpred.synthetic.devices import DEVICES, recorded, with_losses
from mobpred.synthetic.lives import invented_life

LIVES = [invented_life(seed) for seed in range(100, 106)]  # none that the rules were designed on
RADII_M = 50, 100, 150
# Each peer loses the fixes that state over 240 m, as we do. Its stays in a row at one place merge.
PEER = """
import sys, warnings
import fastmob.preprocessing as fm, geopandas, pandas as pd, trackintel as ti
warnings.simplefilter("ignore")
fixes, found = pd.read_parquet(sys.argv[1]), []
fixes = fixes[~(fixes.reindex(columns=["accuracy"])["accuracy"] > 240)]
for metres in map(int, sys.argv[2:]):
    own = pd.DataFrame({"user_id": fixes.user, "tracked_at": fixes.time})
    points = geopandas.points_from_xy(fixes.lon, fixes.lat)
    _, stays = ti.Positionfixes(own, geometry=points, crs=4326).generate_staypoints(
        dist_threshold=metres, time_threshold=15, gap_threshold=1e6, include_last=True
    )
    stays, _ = stays.generate_locations(epsilon=metres)
    stays = stays.sort_values(["user_id", "started_at"])
    found.append(pd.DataFrame({
        "peer": "trackintel", "metres": metres, "user": stays.user_id, "place": stays.location_id,
        "time": stays.started_at, "end": stays.finished_at, "lat": stays.geometry.y, "lon": stays.geometry.x,
    }))
    own = pd.DataFrame(
        {"uid": fixes.user, "datetime": fixes.time.dt.tz_localize(None), "lat": fixes.lat, "lng": fixes.lon}
    )
    stays = fm.cluster(fm.stay_locations(fm.filter(own), 15, metres / 1000), metres / 1000)
    stays = stays.sort_values(["uid", "datetime"])
    found.append(pd.DataFrame({
        "peer": "fastmob", "metres": metres, "user": stays.uid, "place": stays.cluster,
        "time": stays.datetime.dt.tz_localize("UTC"), "end": stays.leaving_datetime.dt.tz_localize("UTC"),
        "lat": stays.lat, "lon": stays.lng,
    }))
pd.concat(found).to_parquet(sys.argv[1])
"""


def mean_f1(visits: pd.DataFrame) -> float:
    own = visits["user"].astype(int)
    return np.mean([life.f1(visits[own == at]) for at, life in enumerate(LIVES)])


def merged(stays: pd.DataFrame) -> pd.DataFrame:
    is_new = stays[["user", "place"]].astype(int).diff().ne(0).any(axis=1)
    firsts = dict.fromkeys(["user", "time", "lat", "lon"], "first")
    return stays.groupby(is_new.cumsum().to_numpy()).agg(firsts | {"end": "last"})


def predicted(rows: pd.DataFrame) -> dict[str, float]:
    study = mobpred.analyse(rows, analyses="best")
    best = study["accuracy"].query("model == 'best'").groupby("task")["accuracy"].mean()
    return {**(100 * best), "accounted": 100 * study["people"]["accounted"].mean()}


print(
    "True diary:",
    predicted(pd.concat(life.diary().assign(user=at) for at, life in enumerate(LIVES))),
)
table = {}
for name in DEVICES:
    fixes = pd.concat(recorded(life, name, at).assign(user=at) for at, life in enumerate(LIVES))
    table[name] = predicted(fixes) | {"mobpred": mean_f1(mobpred.visits(fixes))}
    fixes.reset_index(drop=True).to_parquet(path := SCRATCH / "fixes.parquet")
    run(PEERS, "-c", PEER, path, *RADII_M)
    for (peer, metres), stays in pd.read_parquet(path).groupby(["peer", "metres"]):
        table[name][f"{peer} {metres} m"] = mean_f1(merged(stays))
found = pd.DataFrame(table).T
is_held_out = np.array([device.is_held_out for device in DEVICES.values()])
means = {"mean, held out": found[is_held_out].mean(), "mean": found.mean()}
print(pd.concat([found, pd.DataFrame(means).T]).round(3).to_string())

if kept_at("studentlife").exists():
    fixes = mobpred.read(kept_at("studentlife"))
    best_covered = fixes["time"].dt.floor("20min").groupby(fixes["user"]).nunique().nlargest(10)
    for loss, rows in with_losses(fixes[fixes["user"].isin(best_covered.index)]).items():
        print(f"StudentLife's ten best-covered people, losing {loss}:", predicted(rows))
