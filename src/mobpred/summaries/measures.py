"""How reliable each measure is: whether odd and even weeks put people in the same order."""

import pandas as pd

from mobpred.analyses.measures import ADJUSTED, MEASURES
from mobpred.core.rows import LABEL
from mobpred.core.tables import COUNT, columns, numbers
from mobpred.summaries.protocol import Summary
from mobpred.summaries.tables import Tables, correlation

AGREEMENT = columns(measure=LABEL, users=COUNT, **numbers("correlation", "reliability"))


def agreement(results: Tables) -> pd.DataFrame:
    """Spearman's correlation, and what the formula of Spearman and Brown makes of it for all weeks."""
    halves, rows = results["alternate_weeks"].set_index("user"), []
    odd, even = (halves[halves["weeks"] == name] for name in ("odd", "even"))
    for name in [*MEASURES, ADJUSTED][1:]:
        ranks = pd.DataFrame({"odd": odd[name], "even": even[name]}).dropna().rank()
        r = correlation(ranks["odd"], ranks["even"])
        rows.append((name, len(ranks), r, 0 if r <= 0 else 2 * r / (1 + r)))
    return pd.DataFrame(rows, columns=AGREEMENT.names)


SUMMARIES = {"agreement": Summary(agreement, ("alternate_weeks",), AGREEMENT)}
