"""The two kinds of table that every reader gives, and the notes that go with them."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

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


def is_events(table: pa.Table) -> bool:
    return "kind" in table.column_names


def repeated(label: str, count: int) -> pa.DictionaryArray:
    """A LABEL column that holds one text throughout."""
    return pa.DictionaryArray.from_arrays(np.zeros(count, np.int32), [label], safe=False)


@dataclass
class Notes:
    """What was recognised, assumed, dropped and skipped. Notes never hold a position.

    `counts` maps (kind, text) to rows for the kinds "kept" and "dropped", and else to files.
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

    def rows(self) -> list[dict[str, object]]:
        return [
            {"kind": kind, "note": text, "count": count}
            for (kind, text), count in sorted(self.counts.items())
        ]
