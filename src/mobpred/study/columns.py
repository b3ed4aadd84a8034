"""The columns of every result table. docs/tables.md says what they mean."""

import pyarrow as pa

from mobpred.io.schema import LABEL

_CELL = "sampling order minutes"
_INTERVALS = "song_low song_high smith_low smith_high difference_low difference_high"
_PLACES = "stops places visited_once exploration_rate"
_ESTIMATE = "samples estimate low high achieved entropy estimator bound_song bound_smith"
_TABLES = {
    # Per person. `user` comes first, as shards are merged by it.
    "people": "user fixes span_days interval_minutes coverage covered_days timezone streams stops "
    "has_bounds has_prediction reason remedy",
    "bounds": f"user {_CELL} samples distinct reachable entropy bound_song bound_smith status "
    "estimator converged stationary achieved contradicted",
    "convergence": f"user {_CELL} samples entropy converged",
    "achieved": f"user {_CELL} best stationary achieved bound_smith status contradicted",
    "estimates": f"user {_CELL} {_ESTIMATE}",
    "habits": f"user {_CELL} stationarity regularity weekly_regularity entropy_random "
    "entropy_uncorrelated entropy_song missing entropy_song_corrected",
    "accuracy": "user task cell_m minutes model predictions accuracy",
    "learning": "user task model predictions accuracy",
    "task_bounds": "user task samples distinct entropy estimator bound_song",
    "task_estimates": f"user task {_ESTIMATE}",
    "places": f"user {_PLACES} days",
    "radii": f"user place_m {_PLACES} bound_song toploc markov",
    "new_places": "user week new_places",
    "exploration": "user model precision recall f1",
    # Over people.
    "heatmaps": f"{_CELL} users bound_song bound_smith difference {_INTERVALS} people",
    "heatmaps_fixed": f"{_CELL} users bound_song bound_smith difference {_INTERVALS} people",
    "heatmaps_achieved": f"{_CELL} users best stationary bound_smith people",
    "selection": "user chosen in_paper",
    "models": "task cohort model users score low high",
    "claims": "paper claim published ours verdict relation basis",
    "skipped": "figures reason",
    "notes": "kind note count",
    "inputs": "name files bytes sha256",
    "calibration": "suite sources quantity method length runs bias rmse below_truth interval_coverage",
}
_TYPES = {
    pa.string(): "user reason remedy claim note name sha256 figures",
    LABEL: "sampling status estimator task model timezone streams cohort paper verdict relation "
    "basis kind suite sources quantity method",
    pa.int16(): "order",
    pa.int32(): "minutes samples distinct reachable cell_m predictions stops places place_m week "
    "new_places users people files length runs",
    pa.int64(): "fixes count bytes",
    pa.bool_(): "has_bounds has_prediction converged contradicted chosen in_paper",
}
_TYPE_OF = {name: kind for kind, names in _TYPES.items() for name in names.split()}

SCHEMAS = {
    table: pa.schema([(name, _TYPE_OF.get(name, pa.float64())) for name in names.split()])
    for table, names in _TABLES.items()
}
