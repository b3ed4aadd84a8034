"""Whether groups of people differ, and how scores run with a number. Nobody's attributes are stored."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mobpred.core.errors import MobpredError
from mobpred.core.rows import LABEL
from mobpred.core.tables import COUNT, TEXT, columns, numbers
from mobpred.summaries import chance
from mobpred.summaries.answer import compared
from mobpred.summaries.intervals import mean_interval
from mobpred.summaries.tables import Tables

MIN_PEOPLE, MAX_GROUPS, MAX_CODES = 2, 12, 6
MOSTLY_NUMBERS = 0.8
MAX_BANDS, MIN_BAND_PEOPLE = 5, 3
NOTABLE_SPREAD = 0.1  # in the logarithm of people's amounts of data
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
    **numbers("correlation", "correlation_low", "correlation_high", "p_holm"),
)
TRENDS = columns(
    question=LABEL,
    measure=LABEL,
    attribute=TEXT,
    band=COUNT,
    users=COUNT,
    **numbers("value", "mean", "low", "high"),
)


class Attribute(NamedTuple):
    """For the people of one question who have it."""

    question: str
    name: str
    scores: pd.DataFrame  # people × measures
    labels: pd.Series
    numbers: pd.Series | None  # if it has many
    unknown: int


def groups(results: Tables, attributes: pd.DataFrame) -> pd.DataFrame:
    """Two groups are set against each other, and each of more against all the rest.

    Numbers get a correlation, which their verdict rests on, and their halves are the groups. An
    attribute that gives no groups has one row with no group. Only the main measure has `p_holm`.
    """
    rows, days = [], _days_of_data(results)
    for each in _attributes(results, attributes):
        facts = {"question": each.question, "attribute": each.name, "users_unknown": each.unknown}
        pairs, amount = list(_pairs(each.labels)), np.log(days[each.labels.index].to_numpy())
        amount *= len(amount) > 0 and amount.std() > NOTABLE_SPREAD
        for (group, against), (measure, scores) in product(pairs, each.scores.items()):
            row = _contrast(scores.to_numpy(), (each.labels == group).to_numpy(bool), amount)
            if each.numbers is not None:
                first, second = (values.rank().to_numpy() for values in (each.numbers, scores))
                *ends, row["p_holm"] = chance.rank_correlation(first, second, amount)
                row |= zip(
                    ["correlation", "correlation_low", "correlation_high"], ends, strict=True
                )
            row |= {} if measure == main_measure(each.scores.columns) else {"p_holm": np.nan}
            rows.append(facts | {"measure": measure, "group": group, "against": against} | row)
        rows += [] if pairs else [facts]
    found = pd.DataFrame(rows, columns=GROUPS.names)
    return found.assign(p_holm=chance.holm(found["p_holm"]))


def trends(results: Tables, attributes: pd.DataFrame) -> pd.DataFrame:
    """The main measure in bands of each number. A band has several people, so nobody's own is shown."""
    rows = []
    for each in _attributes(results, attributes):
        count = min(MAX_BANDS, len(each.labels) // MIN_BAND_PEOPLE)
        measure = main_measure(each.scores.columns)
        if each.numbers is None or count < 2:
            continue
        bands = np.ceil(each.numbers.rank() * count / len(each.numbers)).astype(int)
        for band, own in each.scores[measure].groupby(bands):
            if len(own) >= MIN_BAND_PEOPLE:
                value = _shareable_mean(each.numbers[own.index])
                means = np.clip(mean_interval(own), 0, 1).round(3)  # more would show who is in it
                rows.append((each.question, measure, each.name, band, len(own), value, *means))
    return pd.DataFrame(rows, columns=TRENDS.names)


def main_measure(measures: Sequence[str] | pd.Index) -> str:
    """Of a question's measures in their order, that after the trivial guess: our model, if it ran."""
    return measures[:2][-1]


def _attributes(results: Tables, table: pd.DataFrame) -> Iterator[Attribute]:
    table = _of_people(table, pd.Index(results["people"]["user"]))
    for (question, scores), name in product(results.once(compared).items(), table):
        labels, numbers = _labels(table[name].reindex(scores.index))
        known = scores.index[labels.notna()]
        yield Attribute(
            question,
            name,
            scores.loc[known, ~scores.columns.str.startswith("own_")],
            labels[known],
            None if numbers is None else numbers[known],
            len(scores) - len(known),
        )


def _days_of_data(results: Tables) -> pd.Series:
    """The time that is accounted for. The number of visits would also measure how much people move."""
    people = results["people"].set_index("user")
    days = people["covered_days"].where(people["has_prediction"], people["span_days"])
    return (days * people["accounted"].fillna(1)).clip(lower=0.01)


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


def _labels(values: pd.Series) -> tuple[pd.Series, pd.Series | None]:
    """Text and small whole codes are groups as they stand. Other numbers give halves, and themselves."""
    if values.dtype.kind != "f":
        words, numbers = values.astype("str"), pd.to_numeric(values.astype("str"), errors="coerce")
        if numbers.nunique() <= MAX_CODES or numbers.count() < MOSTLY_NUMBERS * words.count():
            alike = words.groupby(words.str.casefold()).transform(lambda alike: alike.mode()[0])
            return _shareable(alike, values.name), None
        values = numbers.astype(float)  # a few say something such as "unknown"
    known = values.dropna()
    is_whole = not (known % 1).any()
    if is_whole and known.nunique() <= MAX_CODES:
        return _shareable(values.map("{:.0f}".format, na_action="ignore"), values.name), None
    cut = (
        known[known <= known.median()].max()
        if known.max() > known.median()
        else known[known < known.max()].max()
    )
    is_plain = is_whole and _is_harmless([f"{known.max():.0f}", f"{cut:.0f}"], values.name)
    names = (
        (f"over {cut:.0f}", f"up to {cut:.0f}") if is_plain else ("higher values", "lower values")
    )
    return (values > cut).map({True: names[0], False: names[1]}).where(values.notna()), values


def _shareable_mean(values: pd.Series) -> float:
    """Rounded too coarsely for a position or an id, and withheld if the name speaks of one."""
    if not _is_harmless(["2"], values.name):
        return np.nan
    mean = values.mean()
    return round(mean) if 1900 <= mean < 2100 else float(f"{mean:.3g}")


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


def _contrast(scores: np.ndarray, is_in: np.ndarray, amount: np.ndarray) -> dict[str, Any]:
    """The means are as they stand, and the difference allows for the amounts of data."""
    own, others = scores[is_in], scores[~is_in]
    found = chance.difference(scores, is_in.astype(float), amount)
    deviation = np.sqrt(sum(len(each) * each.var() for each in (own, others)) / (len(scores) - 2))
    return {
        **{"users": len(own), "users_against": len(others)},
        **{"mean": own.mean(), "mean_against": others.mean()},
        **dict(zip(["difference", "low", "high", "p_holm"], found, strict=True)),
        "effect_size": found.value / deviation if deviation > 1e-9 else np.nan,
    }
