"""Whether groups of people differ. No person's own attributes are stored."""

import re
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
# Words, small numbers such as ages, years and round sums. Anything else may be a position or an id.
HARMLESS = r"[^\W\d]+|[^\W\d]*\d|\d\d?[a-z]{0,2}|1[0-2]\d|(19|20)\d\d|\d+000|\d[.,]\d|\d+[.,]000"
OF_PLACES = (
    r"(home|work|top)?(venue|poi|tower|cell|antenna|mast|loc|location|place|spot|stop|station|lat|lon|"
    r"lng|latitude|longitude|geohash|address|street|postcode|zip|bssid|ssid|lac|home|work|x|y)(s|id)?\d*|h3|s2"
)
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
            alike = words.groupby(words.str.casefold()).transform(lambda alike: alike.mode()[0])
            return _shareable(alike, values.name)
        values = numbers.astype(float)  # a few say something such as "unknown"
    known = values.dropna()
    is_whole = not (known % 1).any()
    if is_whole and known.nunique() <= MAX_CODES:
        return _shareable(values.map("{:.0f}".format, na_action="ignore"), values.name)
    cut = (
        known[known <= known.median()].max()
        if known.max() > known.median()
        else known[known < known.max()].max()
    )
    is_plain = is_whole and _is_harmless([f"{known.max():.0f}", f"{cut:.0f}"], values.name)
    names = (
        (f"over {cut:.0f}", f"up to {cut:.0f}") if is_plain else ("higher values", "lower values")
    )
    return (values > cut).map({True: names[0], False: names[1]}).where(values.notna())


def _shareable(labels: pd.Series, attribute: object) -> pd.Series:
    """Labels that could say where someone was are numbered instead, in their sorted order."""
    distinct = sorted(labels.dropna().unique())
    if _is_harmless(distinct, attribute):
        return labels
    return labels.map({label: f"group {at + 1}" for at, label in enumerate(distinct)})


def _is_harmless(labels: list[str], attribute: object) -> bool:
    words = re.findall(r"[a-z]+\d*", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(attribute)).lower())
    if any(re.fullmatch(OF_PLACES, word) for word in words):
        return all(re.fullmatch(r"(?i)yes|no|true|false|0|1", label) for label in labels)
    parts = (part for label in labels for part in re.findall(r"\d+[.,]\d+|[^\W_]+", label))
    is_short = all(len(re.findall(r"\d+(?:[.,]\d+)?", label)) <= 2 for label in labels)
    return is_short and all(re.fullmatch(HARMLESS, part) for part in parts)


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
