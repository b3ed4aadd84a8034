"""All that the study found, in plain sentences."""

from mobpred.report.cautions import cautions
from mobpred.report.headline import headline, how_to_read
from mobpred.report.page import prose
from mobpred.report.questions import replies
from mobpred.report.scorecard import scorecards
from mobpred.report.sections import sections
from mobpred.report.words import joined
from mobpred.summaries.tables import Tables


def brief(results: Tables) -> list[str]:
    """The first screen: the answer, the user's own questions, and what to know before quoting them."""
    asked = [f"{reply.title}: {reply.text}" for reply in replies(results)]
    return [*headline(results), *asked, *how_to_read(results), *cautions(results)]


def in_a_notebook(results: Tables) -> str:
    """The first screen as HTML, with no figure and no style of its own."""
    lines = ["Synthetic data: these people are invented."] * results.settings.synthetic
    return str(
        prose([*lines, *brief(results), f"The tables are {joined(f'`{n}`' for n in results)}."])
    )


def findings(results: Tables) -> list[str]:
    """Paragraphs, the most important first."""
    further = [text for section in results.once(sections) for text in section.findings]
    answer = [*headline(results), *how_to_read(results), *cautions(results)]
    return [*answer, *further, *(card.tally for card in scorecards(results))]
