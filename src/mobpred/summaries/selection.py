"""Whom the rule for convergence chooses, beside whom the paper chose."""

import pandas as pd

from mobpred.analyses.protocol import per_person
from mobpred.core.tables import FLAG
from mobpred.datasets import dataset_named
from mobpred.summaries.protocol import Summary
from mobpred.summaries.tables import Tables


def selection(results: Tables) -> pd.DataFrame:
    """Whose estimate has converged and has bounds, at the focus resolution."""
    settings, bounds = results.settings, results["bounds"]
    at_focus = bounds[
        (bounds["sampling"] == settings.samplings[0])
        & (bounds["order"].fillna(settings.focus_order) == settings.focus_order)
        & (bounds["minutes"] == settings.focus_minutes)
    ]
    in_paper = dataset_named(settings.dataset).paper_people
    return at_focus[["user"]].assign(
        chosen=at_focus["converged"] & (at_focus["status"] == "ok"),
        in_paper=at_focus["user"].isin(in_paper) if in_paper else None,
    )


SUMMARIES = {"selection": Summary(selection, ("bounds",), per_person(chosen=FLAG, in_paper=FLAG))}
