import numpy as np

EXTRA_NAMES: list[str]

def recency_ranks(codes: np.ndarray) -> np.ndarray: ...

class Counter:
    def __init__(
        self,
        codes: np.ndarray,
        ranks: np.ndarray,
        days: np.ndarray,
        periods: np.ndarray,
        exact: tuple[np.ndarray, np.ndarray],
        contexts: np.ndarray,
        repeats: np.ndarray,
        decays: np.ndarray,
        place_kinds: int,
    ) -> None: ...
    def gather(
        self, destinations: np.ndarray, chances: np.ndarray, rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]: ...
