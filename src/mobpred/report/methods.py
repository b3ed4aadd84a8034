"""The methods, for a manuscript. They describe and cite only what ran on this study's data."""

from collections.abc import Iterator
from importlib.metadata import version
from typing import NamedTuple

import pandas as pd

from mobpred.datasets import dataset_named
from mobpred.predictors import ALL_PREDICTORS
from mobpred.report.cautions import is_from_first_version
from mobpred.report.references import REFERENCES, as_bibtex, as_text, software
from mobpred.report.sections import sections
from mobpred.report.topics.protocol import Reference
from mobpred.report.words import counted, joined, people_text
from mobpred.summaries.answer import answer_of, has_old_intervals
from mobpred.summaries.tables import Tables, resolution_text
from mobpred.symbols.cells import healpix_area_text

SOURCES = {
    "geolife": "Geolife 1.3, by Zheng et al. (2009)",
    "studentlife": "StudentLife, by Wang et al. (2014)",
}
SAMPLINGS = {
    "observed": "Observed sampling kept a time step only if a fix lay within half a step of it.",
    "filled": "Filled sampling gave every time step within a trajectory its nearest fix.",
    "released": "Released sampling followed the code of Smith et al., whose clock falls behind after "
    "a gap and then takes fixes that are close in time for a whole step apart.",
}


class Methods(NamedTuple):
    paragraphs: list[str]
    references: list[Reference]

    @property
    def text(self) -> str:
        listed = "\n".join(map(as_text, self.references))
        return "\n\n".join([*self.paragraphs, "References", listed]).replace("`", "") + "\n"

    @property
    def bibtex(self) -> str:
        return as_bibtex(self.references)


def methods(results: Tables) -> Methods:
    steps = (_data, _sequences, _predictors, _ceiling, _grid, _intervals)
    paragraphs = [text for step in steps if (text := " ".join(step(results)))]
    cited: dict[str, Reference] = {}
    for section in results.once(sections):
        paragraphs += section.topic.methods(results)
        cited |= {work.key: work for work in section.topic.references}
    known = (*REFERENCES, software(version("mobility-predictability")))
    cited |= {work.key: work for work in known if any(work.label in text for text in paragraphs)}
    return Methods(paragraphs, [cited[key] for key in sorted(cited)])


def _data(results: Tables) -> Iterator[str]:
    settings, people = results.settings, results["people"]
    kind = "with positions" if results.has_positions else "with location ids and no positions"
    yield (
        f"We used mobpred to analyse {counted(people['fixes'].sum(), 'record')} {kind}, from "
        f"{people_text(len(people))}."
    )
    if settings.synthetic:
        yield "The data were synthetic."
    elif source := SOURCES.get(settings.dataset, dataset_named(settings.dataset).citation):
        yield f"The data were from {source.removesuffix('.')}."


def _sequences(results: Tables) -> Iterator[str]:
    if not results.has("accuracy"):
        return
    settings, people = results.settings, results["people"].set_index("user")
    counts = {task: results.scores(task).index for task in ("next_place", "next_cell")}
    tasks = (
        f"the {task.replace('_', ' ')} ({people_text(len(users))})"
        for task, users in counts.items()
        if len(users)
    )
    yield f"Following Cuttone et al. (2018), we predicted {joined(tasks)}."
    if settings.min_coverage:
        yield (
            "We used each person's longest period in which at least "
            f"{100 * settings.min_coverage:g}% of the time steps had a record."
        )
    if settings.min_days:
        yield f"People with a period of under {settings.min_days:g} days were left out."
    if len(counts["next_cell"]):
        yield from _cells(results)
    if len(counts["next_place"]):
        yield from _places(results, people.loc[counts["next_place"]])


def _cells(results: Tables) -> Iterator[str]:
    settings, steps = results.settings, sorted(set(results.steps_minutes()))
    step = f"{steps[0]}" if len(steps) == 1 else f"{steps[0]} to {steps[-1]}"
    chosen = "" if settings.bin_minutes else ", chosen from each person's data"
    cell = f"a square {settings.cell_m[0]:,} m wide" if results.has_positions else "a location id"
    yield f"A cell was {cell}, and the time step was {step} minutes{chosen}."
    if settings.noise_m and results.has_positions:
        yield f"Movement within {settings.noise_m} m of one spot was treated as noise."
    if _is_by_older_rules(results):
        yield "Silences were filled in as the manual of mobpred 0.2 describes."
    elif settings.silences == "infer":
        yield (
            f"A silence of up to {settings.stop_gap_hours:g} hours within a stay was filled in if the "
            "person's silences of that length ended elsewhere at most half as often as other stretches "
            "of that length. A step across any other silence was not scored."
        )


def _is_by_older_rules(results: Tables) -> bool:
    return results.settings.silences == "infer" and results["people"]["accounted"].isna().all()


def _places(results: Tables, people: pd.DataFrame) -> Iterator[str]:
    settings = results.settings
    sources, kinds = people["places_from"], people["visits_from"]
    has_stops = (kinds == "fixes") & (sources == "positions")
    has_stays = has_stops.any() and settings.silences == "infer" and not _is_by_older_rules(results)
    if has_stays:
        yield (
            f"Among fixes, a visit was a stay of at least {settings.stop_minutes:g} minutes within "
            f"{settings.stop_m} m of one centre, or further where the fixes were noisy. Brief excursions "
            "and impossible jumps were ignored. On a device that recorded journeys, a silence with no "
            "journey in it counted towards the stay. So did the waits around a lone fix at a known place."
        )
    elif has_stops.any():
        yield (
            f"Among regular fixes, a visit was a run of fixes, each within {settings.stop_m} m of the "
            f"one before, that lasted over {settings.stop_minutes:g} minutes."
        )
    if not has_stops.all():
        row = "stay" if (kinds[~has_stops] == "stays").all() else "record"
        yield f"{'Otherwise each' if has_stops.any() else 'Each'} {row} was taken as a visit."
    if (sources == "ids").any():
        yield "Where the records had location ids, the ids were the places."
    if (sources == "positions").any() and settings.places == "so_far":
        is_blurred = has_stops.any() and settings.silences == "infer"
        wider = ", or further if its position was unsure" if is_blurred else ""
        nearest = (
            "the nearest earlier place" if has_stays else "the place of the nearest earlier visit"
        )
        yield (
            f"A visit took {nearest} within {settings.place_m} m{wider}, "
            "and otherwise began a new place."
        )
    elif (sources == "positions").any():
        yield (
            f"Places were DBSCAN clusters of each person's visits, with a radius of {settings.place_m} "
            "m. They were found from the whole period, so a later visit could join two earlier places."
        )
    if settings.repeats == "merge":
        yield "Consecutive visits to one place were merged."


def _predictors(results: Tables) -> Iterator[str]:
    if not results.has("accuracy"):
        return
    scored = set(results["accuracy"]["model"])
    known = [each for name, each in ALL_PREDICTORS.items() if name in scored]
    simple = [each for each in known if each.analysis != "regression" and each.name != "best"]
    yield (
        "Each item was predicted from the person's earlier items, and accuracy was the share of first "
        "guesses that were right. The simple predictors were "
        f"{joined(f'`{each.name}` ({each.description})' for each in simple)}."
    )
    if regressions := [each for each in known if each.analysis == "regression"]:
        features = {feature for each in regressions for feature in each.features}
        yield (
            f"Logistic regressions (L2 penalty, C = 1) on {len(features)} features of Cuttone et al., "
            "alone and in combination, were refitted at every visit."
        )
    if own := sorted(scored - set(ALL_PREDICTORS)):
        yield f"We also scored {joined(f'`{name}`' for name in own)}."
    if results.has("exploration"):
        yield "Predictions of whether the next place would be new were scored by F1."
    yield (
        "Fano bounds on these sequences used the entropy estimator of Song et al. (2010) and the "
        "number of distinct locations."
    )


def _ceiling(results: Tables) -> Iterator[str]:
    has_ceiling = results.has("estimates") or results.has("task_estimates")
    tasks = {
        task
        for task in ("next_place", "next_cell")
        if "accuracy" in results and "best" in results.scores(task)
    }
    if not (has_ceiling or tasks or _shows(results, "achieved")):
        return
    if is_from_first_version(results):
        yield "The `best` model and the ceiling were those of mobpred 0.1, whose manual describes them."
        return
    if has_old_intervals(results):
        yield "The `best` model was that of mobpred 0.2, whose manual describes it."
    else:
        yield (
            "The `best` model of mobpred is a conditional logit that weighs evidence from a "
            "person's past, and adapts its weights after each step. Its starting weights come from "
            "half of the people in StudentLife, by Wang et al. (2014), from the training rows of the "
            "Foursquare New York check-ins of Yang et al. (2015), and, for cells, from people of "
            "Geolife, by Zheng et al. (2009)."
        )
    if "next_place" in tasks:
        yield "On the next place it also uses durations and distances, where the data has them."
    if has_ceiling:
        start, signs = "the `best` model", "and the agreement between visits to one context"
        if not has_old_intervals(results):
            start += " or a baseline"
            signs = signs.removeprefix("and ") + ", and a pattern in a sequence that is still short"
        yield (
            "The ceiling estimates the accuracy of a predictor that already knew the person's habits. "
            f"It starts from what {start} achieved, and rises with signs that there was more to "
            "learn: the model's accuracy over the later half of the sequence, that of a leave-one-out "
            f"context model, {signs}. Its constants and each person's 90% interval were calibrated on "
            "synthetic sequences whose best possible accuracy is known. It is an estimate, and not a bound."
        )
    if results.has("estimates"):
        yield (
            "To compare the ceiling with the bounds of Song et al. (2010) and Smith et al. (2014), we "
            f"used one sequence a person: {_lowered(resolution_text(results['estimates']))}."
        )


def _grid(results: Tables) -> Iterator[str]:
    if not _shows(results, "heatmaps"):
        return
    cells = results["heatmaps"].query("users > 0")
    yield (
        "Following Smith et al. (2014), we sampled each person's location every "
        f"{joined(sorted(set(cells['minutes'])))} minutes."
    )
    yield from (
        SAMPLINGS[name] for name in results.settings.samplings if name in set(cells["sampling"])
    )
    if results.has_positions:
        areas = (healpix_area_text(int(order)) for order in cells["order"].agg(["max", "min"]))
        yield (
            "Positions were mapped to the equal-area HEALPix cells of Górski et al. (2005), of "
            f"{' to '.join(dict.fromkeys(areas))}."
        )
    yield (
        "The entropy rate was estimated from Lempel-Ziv match lengths, after Kontoyiannis et al. "
        "(1998), with Eq. 15 of Smith et al. Fano's inequality was then solved with the number of "
        "distinct locations, as in Song et al. (2010), and with the largest number of successors of "
        "any location. A person was left out of a mean if either had no solution, or if no location "
        "had two successors although there were several locations."
    )


def _intervals(results: Tables) -> Iterator[str]:
    rows, is_old = answer_of(results), has_old_intervals(results)
    if rows["users"].max() > 1:
        method = "Student's t interval over people"
        if is_old:
            but = "" if "answer" in results else f", but in the opening answer it is {method}"
            method = f"a percentile bootstrap over people, from 1,000 resamples{but}"
        yield f"Each person had the same weight in a mean. Its 95% interval is {method}."
        if rows["measure"].eq("ceiling").any():
            yield "The interval of the mean ceiling " + (
                "is the mean of people's own 90% intervals."
                if is_old
                else "is at 90%. It adds, in quadrature, the t interval over people and the part of "
                "each person's own interval that people shared in synthetic cohorts."
            )


def _shows(results: Tables, topic: str) -> bool:
    return any(section.name == topic for section in results.once(sections))


def _lowered(text: str) -> str:
    return text[0].lower() + text[1:]
