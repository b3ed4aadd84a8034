"""The two kinds of table that every reader gives, and the notes that go with them."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from mobpred.errors import MobpredError

LABEL = pa.dictionary(pa.int32(), pa.string())
TIME = pa.timestamp("us", "UTC")
SECOND_US = 1_000_000
MINUTE_US = 60 * SECOND_US
HOUR_US = 60 * MINUTE_US
DAY_US = 24 * HOUR_US

# Fixes have `user`, `time`, either `lat` and `lon` or `location`, and perhaps `trajectory`.
# Events have `user`, `time`, `kind` and `peer`. Text columns have the type LABEL.
EVENT_KINDS = ("call_received", "call_sent", "sms_received", "sms_sent", "bluetooth")
EVENT_STREAMS = ("calls", "calls", "sms", "sms", "bluetooth")
POSITIONS, LOCATION_IDS = "fixes", "fixes with location ids"
MIXED_KINDS = "Some files have positions and others location ids. Study them apart."


def is_events(table: pa.Table) -> bool:
    return "kind" in table.column_names


def repeated(label: str, count: int) -> pa.DictionaryArray:
    """A LABEL column that holds one text throughout."""
    return pa.DictionaryArray.from_arrays(np.zeros(count, np.int32), [label], safe=False)


@dataclass
class Notes:
    """What was recognised, assumed, dropped and skipped. Notes never hold a position.

    `counts` maps (kind, text) to a number of files for the kinds "recognised", "assumed" and "skipped",
    and else to a number of rows. The kind "found" is for the reader's own use.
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

    def rows(self) -> list[dict[str, object]]:
        return [
            {"kind": kind, "note": text, "count": count}
            for (kind, text), count in sorted(self.counts.items())
            if count
        ]
