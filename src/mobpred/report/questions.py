"""The user's own questions, each with the short answer that opens its section."""

from typing import NamedTuple

from mobpred.report.sections import SHORT_TITLES, sections
from mobpred.report.topics import ALL_TOPICS
from mobpred.summaries.tables import Tables


class Reply(NamedTuple):
    title: str
    anchor: str  # of its section, or of the reason why it has none
    text: str


def replies(results: Tables) -> list[Reply]:
    is_asked = {
        "comparison": "comparison" in results,
        "groups": "groups" in results,
        "periods": bool(results.settings.periods[1:]),
    }
    shown, found = {section.name: section for section in results.once(sections)}, []
    for name in [*(name for name in is_asked if is_asked[name]), *{"horizons"} & shown.keys()]:
        if name in shown:
            anchor, text = f"topic-{name}", shown[name].findings[0]
        else:
            anchor, text = (
                "left-out",
                f"There is no result, because {ALL_TOPICS[name].obstacle(results)}.",
            )
        found.append(Reply(SHORT_TITLES[name], anchor, text))
    return found
