"""The jobs that take people through an analysis."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from typing import Any
from urllib.parse import unquote

from mobpred.errors import MobpredError
from mobpred.io.atomic import whole
from mobpred.io.files import shard_of
from mobpred.io.shards import load_people
from mobpred.io.tables import append_csv, write_csv
from mobpred.settings import Settings
from mobpred.study.analyses import ANALYSES
from mobpred.study.batches import analyse_people


def analyse_shard(
    analysis: str,
    stores: Iterable[str],
    shard: int,
    settings: dict[str, Any],
    paths: Mapping[str, str],
) -> None:
    people = load_people(stores, shard, ANALYSES[analysis].uses_events)
    with ExitStack() as stack:
        streams = {
            name: stack.enter_context(stack.enter_context(whole(path)).open("wb"))
            for name, path in paths.items()
        }
        for tables in analyse_people(analysis, people, Settings.parse(settings)):
            for name, table in tables.items():
                append_csv(table, streams[name])


def bound_combination(
    user: str,
    sampling: str,
    order: str,
    minutes: str,
    stores: Iterable[str],
    shards: int,
    path: str,
) -> None:
    """One row of bounds.csv. `user` is percent-encoded, as it is part of a path."""
    user = unquote(user)
    settings = Settings.parse({"samplings": sampling, "orders": order, "minutes": minutes})
    people = [
        person
        for person in load_people(stores, shard_of(user, shards), False)
        if person.user == user
    ]
    if not people:
        raise MobpredError(f"The study has no user {user}.")
    write_csv(next(analyse_people("bounds", people, settings))["bounds"], path)
