"""All that the study found, in plain sentences."""

from mobpred.report.cautions import cautions
from mobpred.report.headline import headline, how_to_read
from mobpred.report.scorecard import scorecards
from mobpred.report.sections import sections
from mobpred.summaries.tables import Tables


def brief(results: Tables) -> list[str]:
    """The answer, and what one must know before quoting it."""
    return [*headline(results), *how_to_read(results), *cautions(results)]


def findings(results: Tables) -> list[str]:
    """Paragraphs, the most important first."""
    further = [text for section in results.once(sections) for text in section.findings]
    return [*brief(results), *further, *(card.tally for card in scorecards(results))]
