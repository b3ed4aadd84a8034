"""Public train and test splits, on which other methods have published results."""

from mobpred.core.registry import modules
from mobpred.datasets.splits.protocol import PublicSplit

PUBLIC_SPLITS: dict[str, PublicSplit] = {
    name: split
    for module in modules(__name__, "llm_mob", "gnpr_sid", "humob").values()
    for name, split in module.SPLITS.items()
}
