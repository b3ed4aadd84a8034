"""What a summary is."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from mobpred.core.settings import Section
from mobpred.summaries.tables import Tables


class Summary(NamedTuple):
    make: Callable[[Tables], pd.DataFrame]
    needs: tuple[str, ...]  # a study has the summary if it has these tables
    columns: pa.Schema
    settings: type[Section] = Section  # those that no analysis declares
