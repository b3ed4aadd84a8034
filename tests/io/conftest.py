import pandas as pd
import pytest

import mobpred


@pytest.fixture
def read(tmp_path):
    """Saves text, bytes or a DataFrame as a file, and reads it."""

    def read(content, name="trace.csv", **settings):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return mobpred.read(tmp_path / name, **settings)

    return read


@pytest.fixture
def noted():
    def noted(fixes, kind):
        return {row["note"]: row["count"] for row in fixes.attrs["notes"] if row["kind"] == kind}

    return noted
