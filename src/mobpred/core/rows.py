"""The two kinds of Arrow table that every reader gives.

Fixes have `user`, `time`, and `lat` and `lon` or `location` or all three. They may have `end`,
`accuracy` (in metres), `offset` (from UTC, in minutes), `trajectory`, `device`, and the user's own
columns, whose names start with CONTEXT. Users' fixes name their file in `source`; those of the
papers' data sets do not, and are taken as they stand. Events have `user`, `time`, `kind` and `peer`.
Text columns have the type LABEL.
"""

import numpy as np
import pyarrow as pa

LABEL = pa.dictionary(pa.int32(), pa.string())
TIME = pa.timestamp("us", "UTC")
CONTEXT = "context:"


def is_events(table: pa.Table) -> bool:
    return "kind" in table.column_names


def repeated(label: str, count: int) -> pa.DictionaryArray:
    """A LABEL column that holds one text throughout."""
    return pa.DictionaryArray.from_arrays(np.zeros(count, np.int32), [label], safe=False)
