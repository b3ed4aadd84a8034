"""What reading found out about the input."""

import json
from collections import Counter
from dataclasses import dataclass, field

from mobpred.core.errors import MobpredError

DROPPED_EVENTS = "dropped events"  # calls, SMS and Bluetooth, which are no loss of locations
UNIT_OF_KIND = {
    **dict.fromkeys(["recognised", "assumed", "unused"], "file"),
    **dict.fromkeys(
        ["kept", "dropped", DROPPED_EVENTS, "replaced", "ordered", "unselected"], "row"
    ),
    "absent": "user",
    "skipped": "file",
}
POSITIONS, LOCATION_IDS = "fixes", "fixes with location ids"
AT_ONCE = "of a person who keeps being in two places at once, as if several people had one id"
MAX_SHARE_AT_ONCE = 0.1
UTC_ASSUMED = "times with no offset are in UTC"
# The notes that the report acts on. It knows them by these codes, whatever their words.
CODES = {LOCATION_IDS: "location_ids", UTC_ASSUMED: "utc_assumed"}


@dataclass
class Notes:
    """What was recognised, assumed, dropped and skipped. Notes never hold a position.

    `counts` maps (kind, text) to a number of the kind's unit. The kind "found" lists the people of
    the setting `users` who have fixes, and is not shown. `examples` names one file with POSITIONS
    and one with LOCATION_IDS, for the error if there are both.
    """

    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)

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

    def drop_events(self, reason: str, rows: int) -> None:
        if rows:
            self.counts[DROPPED_EVENTS, reason] += int(rows)

    def of_kind(self, kind: str) -> dict[str, int]:
        return {text: count for (each, text), count in self.counts.items() if each == kind}

    def add_file(self, name: str, own: "Notes") -> None:
        """Take in the notes of a file that has been read."""
        is_events = own.counts["kept", "events"] > 0
        for (kind, text), count in own.counts.items():
            self.counts[DROPPED_EVENTS if is_events and kind == "dropped" else kind, text] += count
        for form in (POSITIONS, LOCATION_IDS):
            if own.counts["kept", form]:
                self.examples.setdefault(form, name)
        self._require_one_form()

    def _require_one_form(self) -> None:
        if len(self.examples) > 1:
            raise MobpredError(
                f"Some files have positions, such as {self.examples[POSITIONS]}, and others only "
                f"location ids, such as {self.examples[LOCATION_IDS]}. Study them apart."
            )

    def require_fixes(self, users: list[str] | None) -> None:
        """Refuse a whole input that has no fixes, has them in two forms, or mixes up its people."""
        self._require_one_form()
        if (mixed := self.counts["dropped", AT_ONCE]) > MAX_SHARE_AT_ONCE * (
            mixed + self.counts["kept", POSITIONS] + self.counts["kept", LOCATION_IDS]
        ):
            unused = "".join(f" Not used are {text}." for text in list(self.of_kind("unused"))[:1])
            raise MobpredError(
                f"{mixed:,} rows put one person in two places at once, again and again, so several "
                "people or devices seem to share an id. If the ids restart in each household, site or "
                "file, name both, as in --columns user=household+person or user=file+person. For "
                "devices, add --columns device=NAME. If the rows are right, add --set overlaps=keep."
                f"{unused}"
            )
        if not self.counts["kept", POSITIONS] + self.counts["kept", LOCATION_IDS]:
            skipped = list(self.of_kind("skipped"))
            hint = ["Give one file alone to see the whole message for it."] if skipped else []
            if skipped or not users:
                raise MobpredError("\n".join(["No file has fixes.", *skipped[:10], *hint]))
        if users and not any(kind == "found" for kind, _ in self.counts):
            raise MobpredError(f"No fixes found for any of `users`: {', '.join(users[:10])}.")

    def to_json(self) -> str:
        return json.dumps({"rows": self.rows(), "examples": self.examples})

    def add_json(self, text: str | bytes) -> None:
        stored = json.loads(text)
        self.examples = stored["examples"] | self.examples
        for row in stored["rows"]:
            self.counts[row["kind"], row["note"]] += row["count"]

    def rows(self) -> list[dict[str, object]]:
        return [
            {"kind": kind, "note": text, "count": count}
            for (kind, text), count in sorted(self.counts.items())
            if count
        ]
