"""One module a data set, each with a `DATASET`."""

from mobpred.core.registry import modules
from mobpred.datasets.protocol import Dataset

DATASETS: dict[str, Dataset] = {
    name: module.DATASET
    for name, module in modules(__name__, "geolife", "studentlife", "demo").items()
}


def dataset_named(name: str | None) -> Dataset:
    """With no name, the user's own data, of which nothing is known."""
    return DATASETS[name] if name else Dataset()
