"""Whether groups of people differ. No person's own attributes are stored."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from mobpred.core.errors import MobpredError
from mobpred.core.rows import LABEL
from mobpred.core.tables import COUNT, TEXT, columns, numbers
from mobpred.summaries.answer import OWN_INTERVAL, compared
from mobpred.summaries.intervals import difference_interval
from mobpred.summaries.tables import Tables

MIN_PEOPLE, MAX_GROUPS, MAX_CODES = 2, 12, 6
MOSTLY_NUMBERS = 0.8
GROUPS = columns(
    question=LABEL,
    measure=LABEL,
    **dict.fromkeys(["attribute", "group", "against"], TEXT),
    **dict.fromkeys(["users", "users_against", "users_unknown"], COUNT),
    **numbers("mean", "mean_against", "difference", "low", "high", "effect_size"),
)


def groups(results: Tables, attributes: pd.DataFrame) -> pd.DataFrame:
    """Two groups are set against each other, and each of more against all the rest.

    An attribute that gives no groups has one row with no group. `effect_size` is Cohen's d.
    """
    attributes, rows = _of_people(attributes, pd.Index(results["people"]["user"])), []
    for (question, scores), name in product(results.once(compared).items(), attributes):
        labels = _labels(attributes[name].reindex(scores.index))
        facts = {"question": question, "attribute": name, "users_unknown": labels.isna().sum()}
        pairs = list(_pairs(labels.dropna()))
        for (group, against), measure in product(
            pairs, scores.columns.difference(OWN_INTERVAL.values(), sort=False)
        ):
            is_in = labels == group
            contrast = _contrast(
                scores.loc[is_in, measure], scores.loc[~is_in & labels.notna(), measure]
            )
            rows.append(facts | {"measure": measure, "group": group, "against": against} | contrast)
        rows += [] if pairs else [facts]
    return pd.DataFrame(rows, columns=GROUPS.names)


def _of_people(attributes: pd.DataFrame, users: pd.Index) -> pd.DataFrame:
    """A spreadsheet turns the id 007 into 7, which is the same person if nobody else could be meant."""
    bare, bare_users = attributes.index.str.lstrip("0"), users.str.lstrip("0")
    if bare.is_unique and bare_users.is_unique:
        found = attributes.set_axis(bare).reindex(bare_users).set_axis(users)
    else:
        found = attributes.reindex(users)
    if found.isna().all(axis=None):
        raise MobpredError(
            f"The table of groups has attributes for nobody in the study. Its ids are such as "
            f"{', '.join(attributes.index[:3]) or 'none'}, and the study's such as {', '.join(users[:3])}. "
            "Call its column of ids `user`."
        )
    return found


def _labels(values: pd.Series) -> pd.Series:
    """Text and small whole codes are groups as they stand. Other numbers are cut at their median."""
    if values.dtype.kind != "f":
        words, numbers = values.astype("str"), pd.to_numeric(values.astype("str"), errors="coerce")
        if numbers.nunique() <= MAX_CODES or numbers.count() < MOSTLY_NUMBERS * words.count():
            return words.groupby(words.str.casefold()).transform(lambda alike: alike.mode()[0])
        values = numbers.astype(float)  # a few say something such as "unknown"
    known = values.dropna()
    is_plain = not (known % 1).any() and (known.abs() < 10_000).all()  # so no coordinate or cell id
    if is_plain and known.nunique() <= MAX_CODES:
        return values.map("{:.0f}".format, na_action="ignore")
    cut = (
        known[known <= known.median()].max()
        if known.max() > known.median()
        else known[known < known.max()].max()
    )
    names = (
        (f"over {cut:.0f}", f"up to {cut:.0f}") if is_plain else ("higher values", "lower values")
    )
    return (values > cut).map({True: names[0], False: names[1]}).where(values.notna())


def _pairs(labels: pd.Series) -> Iterator[tuple[str, str]]:
    counts = labels.value_counts().sort_index()
    large = counts.index[(counts >= MIN_PEOPLE) & (len(labels) - counts >= MIN_PEOPLE)]
    if len(counts) == len(large) == 2:
        yield large[0], large[1]
    elif len(counts) <= MAX_GROUPS:
        yield from ((group, "the others") for group in large)


def _contrast(own: pd.Series, others: pd.Series) -> dict[str, Any]:
    difference, low, high = difference_interval(own, others)
    squares = sum((len(each) - 1) * each.var() for each in (own, others))
    deviation = np.sqrt(squares / (len(own) + len(others) - 2))
    return {
        **{
            "users": len(own),
            "users_against": len(others),
            "mean": own.mean(),
            "mean_against": others.mean(),
        },
        **{"difference": difference, "low": low, "high": high},
        "effect_size": difference / deviation if deviation > 1e-9 else np.nan,
    }
