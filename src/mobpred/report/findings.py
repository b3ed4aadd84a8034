"""All that the study found, in plain sentences."""

from mobpred.figures import ALL_TOPICS
from mobpred.report.cautions import cautions
from mobpred.report.headline import headline, how_to_read
from mobpred.report.scorecard import scorecards
from mobpred.report.sections import sections
from mobpred.summaries.tables import Tables


def brief(results: Tables) -> list[str]:
    """The answer, what one must know before quoting it, and how the user's own models did."""
    is_asked = results.settings.models and results.has("comparison")
    own = [" ".join(ALL_TOPICS["comparison"].findings(results))] if is_asked else []
    return [*_answer(results), *own]


def _answer(results: Tables) -> list[str]:
    return [*headline(results), *how_to_read(results), *cautions(results)]


def findings(results: Tables) -> list[str]:
    """Paragraphs, the most important first."""
    further = [text for section in results.once(sections) for text in section.findings]
    return [*_answer(results), *further, *(card.tally for card in scorecards(results))]
