"""All that the study found, in plain sentences."""

from mobpred.report.cautions import cautions
from mobpred.report.headline import headline, how_to_read
from mobpred.report.scorecard import scorecards
from mobpred.report.sections import sections
from mobpred.report.topics import ALL_TOPICS
from mobpred.summaries.tables import Tables


def brief(results: Tables) -> list[str]:
    """The answer, what one must know before quoting it, and any comparison that the user asked for."""
    settings, lines = results.settings, _answer(results)
    is_asked = {
        "comparison": "comparison" in results,
        "periods": settings.periods[1:],
        "groups": "groups" in results,
    }
    for topic in (ALL_TOPICS[name] for name, is_wanted in is_asked.items() if is_wanted):
        why = topic.obstacle(results)
        said = [f"There is no result, because {why}."] if why else topic.findings(results)
        lines.append("\n- ".join([f"{topic.title}:", *said]))
    return lines


def _answer(results: Tables) -> list[str]:
    return [*headline(results), *how_to_read(results), *cautions(results)]


def findings(results: Tables) -> list[str]:
    """Paragraphs, the most important first."""
    further = [text for section in results.once(sections) for text in section.findings]
    return [*_answer(results), *further, *(card.tally for card in scorecards(results))]
