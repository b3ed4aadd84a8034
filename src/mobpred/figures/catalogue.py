"""Every figure: its topic, what it is drawn from, and its caption.

A figure is the function of that name in its topic's module.
"""

from typing import NamedTuple

FORMATS = ("png", "pdf")
ILLUSTRATIONS = ("distributions", "bound_by_states")  # figures that show no data


class Topic(NamedTuple):
    title: str
    module: str
    tables: tuple[str, ...]
    needs: tuple[
        str, str
    ]  # a table and a column, which must have a value for the topic to be drawn
    captions: dict[str, str]
    is_synthetic: bool = False  # whatever the study's data

    @property
    def settings(self) -> tuple[str, ...]:
        """Those that its figures read."""
        if self.is_synthetic:
            return ()
        own = (
            ("samplings",)
            if self.module in ("heatmaps", "bounds")
            else ("cell_m", "bin_minutes", "place_m")
        )
        return ("name", "synthetic", *(() if self.module == "estimates" else own))


TOPICS = {
    "estimates": Topic(
        "How predictable",
        "estimates",
        ("estimates", "habits"),
        ("estimates", "estimate"),
        {
            "direct_estimates": "Each person's estimated best accuracy, with its 90% interval, "
            "between what a real predictor achieved and the two Fano bounds.",
            "habits": "How often people stay and return, and the entropy before and after the "
            "correction for missing data.",
        },
    ),
    "heatmaps": Topic(
        "Bounds by resolution",
        "heatmaps",
        ("heatmaps",),
        ("heatmaps", "bound_song"),
        {
            "heatmaps": "Mean bounds by cell size and time step (Smith et al., Fig. 4). Brackets "
            "count the people who remain where some have no solution, and hatching marks under "
            "half. Below the line, a walker crosses a cell in one step.",
        },
    ),
    # The same panels, one to a file. With no caption, a figure is not in the report.
    "single_heatmaps": Topic(
        "",
        "heatmaps",
        ("heatmaps",),
        ("heatmaps", "bound_song"),
        {"heatmap_song": "", "heatmap_smith": "", "heatmap_difference": ""},
    ),
    "achieved": Topic(
        "Bounds against achieved accuracy",
        "heatmaps",
        ("heatmaps_achieved",),
        ("heatmaps_achieved", "best"),
        {
            "heatmaps_achieved": "The refined bound, beside what two online predictors really "
            "achieved on the same sequences of the same people."
        },
    ),
    "bounds": Topic(
        "How far the bounds hold",
        "bounds",
        ("heatmaps", "heatmaps_fixed", "bounds", "convergence"),
        ("heatmaps", "bound_song"),
        {
            "heatmaps_intervals": "95% bootstrap intervals over people for the mean bounds.",
            "heatmaps_fixed": "The mean bounds over one fixed set of people, so that those who "
            "drop out cannot shape the trend.",
            "convergence": "Each person's entropy estimate as their data accumulates.",
            "reachable": "Distinct locations against the most that follow any one location "
            "(Smith et al., Fig. 3).",
            "distributions": "An invented next-step distribution, and the flatter ones that each "
            "bound puts in its place (Smith et al., Fig. 1).",
            "bound_by_states": "At a fixed entropy, Fano's bound rises with the number of states "
            "(Smith et al., Fig. 2).",
        },
    ),
    "samplings": Topic(
        "Bounds by sampling",
        "heatmaps",
        ("heatmaps",),
        ("heatmaps", "bound_song"),
        {"samplings": "The refined bound under each way of sampling the same fixes."},
    ),
    "prediction": Topic(
        "Next cell and next place",
        "prediction",
        ("accuracy", "task_bounds", "learning"),
        ("accuracy", "accuracy"),
        {
            "task_bounds": "Bounds on the next cell and the next place (Cuttone et al., Fig. 1).",
            "next_cell": "Online accuracy on the cell in the next time bin (Fig. 2).",
            "next_place": "Online accuracy on the next place (Fig. 5 A and B).",
            "cell_size": "Markov accuracy by cell size (Fig. 3).",
            "bin_width": "Markov accuracy by the width of the time bins (Fig. 4).",
            "markov_stationary": "Markov accuracy against that of always predicting no move.",
            "training_size": "Mean accuracy so far, against the number of predictions made, for "
            "as long as half of the people last.",
        },
    ),
    "places": Topic(
        "Places and exploration",
        "places",
        ("places", "new_places", "accuracy"),
        ("places", "visited_once"),
        {
            "exploring": "How people explore (Cuttone et al., Fig. 6 A to D). Weekly means run for "
            "as long as half of the people last.",
            "accuracy_factors": "Next-place accuracy against each person's places, stops and days.",
        },
    ),
    "radii": Topic(
        "Other sizes of place",
        "places",
        ("radii",),
        ("radii", "visited_once"),
        {"radii": "The main results at other DBSCAN radii: means and quartiles over people."},
    ),
    "models": Topic(
        "Models and context",
        "models",
        ("models", "exploration"),
        ("exploration", "f1"),
        {
            "next_place_models": "Mean next-place accuracy by model, with 95% intervals (Cuttone et "
            "al., Fig. 5 C). Each panel compares its models on the same people.",
            "exploration_models": "Mean F1 for whether the next place is new (Fig. 6 E).",
            "exploration_scores": "Each person's F1 for whether the next place is new.",
        },
    ),
}
CALIBRATION = Topic(
    "Calibration",
    "calibration",
    ("calibration",),
    ("calibration", "rmse"),
    {
        "calibration": "Error against length, on sources whose truth is known.",
        "calibration_sources": "The direct estimate's error and coverage, by kind of source.",
    },
    is_synthetic=True,
)
ALL_TOPICS = TOPICS | {"calibration": CALIBRATION}
