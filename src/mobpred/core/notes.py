"""What reading found out about the input."""

import json
from collections import Counter
from dataclasses import dataclass, field

from mobpred.core.errors import MobpredError

UNIT_OF_KIND = {
    **dict.fromkeys(["recognised", "assumed"], "file"),
    **dict.fromkeys(["kept", "dropped", "replaced", "unselected"], "row"),
    "absent": "user",
    "skipped": "file",
}
POSITIONS, LOCATION_IDS = "fixes", "fixes with location ids"
MIXED_KINDS = "Some files have positions and others location ids. Study them apart."


@dataclass
class Notes:
    """What was recognised, assumed, dropped and skipped. Notes never hold a position.

    `counts` maps (kind, text) to a number of the kind's unit. The kind "found" lists the people of
    the setting `users` who have fixes, and is not shown.
    """

    counts: Counter[tuple[str, str]] = field(default_factory=Counter)

    def recognise(self, text: str) -> None:
        self.counts["recognised", text] = 1

    def assume(self, text: str) -> None:
        self.counts["assumed", text] = 1

    def skip(self, text: str) -> None:
        self.counts["skipped", text] = 1

    def keep(self, what: str, rows: int) -> None:
        self.counts["kept", what] += rows

    def drop(self, reason: str, rows: int) -> None:
        if rows:
            self.counts["dropped", reason] += int(rows)

    def require_fixes(self, users: list[str] | None) -> None:
        """Refuse a whole input that has no fixes, or has them in two forms."""
        if self.counts["kept", POSITIONS] and self.counts["kept", LOCATION_IDS]:
            raise MobpredError(MIXED_KINDS)
        if not self.counts["kept", POSITIONS] + self.counts["kept", LOCATION_IDS]:
            skipped = [text for kind, text in self.counts if kind == "skipped"]
            hint = ["Give one file alone to see how to name its columns."] if skipped else []
            if skipped or not users:
                raise MobpredError("\n".join(["No file has fixes.", *skipped[:10], *hint]))
        if users and not any(kind == "found" for kind, _ in self.counts):
            raise MobpredError(f"No fixes found for any of `users`: {', '.join(users[:10])}.")

    def to_json(self) -> str:
        return json.dumps(self.rows())

    def add_json(self, text: str | bytes) -> None:
        for row in json.loads(text):
            self.counts[row["kind"], row["note"]] += row["count"]

    def rows(self) -> list[dict[str, object]]:
        return [
            {"kind": kind, "note": text, "count": count}
            for (kind, text), count in sorted(self.counts.items())
            if count
        ]
