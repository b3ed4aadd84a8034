"""StudentLife, which stands in for the private data of Cuttone et al. 2018."""

from pathlib import Path

from mobpred.datasets.protocol import Archive, Dataset


def half_of(user: str) -> str:
    """The `best` model was developed on the even half."""
    return "even" if user.endswith(tuple("02468")) else "odd"


DATASET = Dataset(
    citation="StudentLife: Wang et al. (2014), UbiComp, Dartmouth College.",
    settings={
        "timezone": "America/New_York",
        # The phones logged every 20 minutes for 10 weeks. The paper had 15 minutes and 3 months.
        "bin_minutes": 20,
        "bin_multiples": [2, 3],
        "min_days": 28,
        "minutes": [20, 30, 45, 60],
        "focus_minutes": 20,
        "scorecard": ["cuttone"],
    },
    preset="papers",
    archive=Archive(
        "dataset.tar.bz2",
        "https://studentlife.cs.dartmouth.edu/dataset/dataset.tar.bz2",
        None,  # none is published
        300_000_000,
        "StudentLife's publishers ask you to cite Wang et al., UbiComp 2014. They give no licence "
        "to redistribute it.",
    ),
    cohort_of=half_of,
    weights=Path(__file__).with_suffix(".json"),
)
