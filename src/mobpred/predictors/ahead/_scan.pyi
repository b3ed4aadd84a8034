import numpy as np

class Scan:
    def __init__(
        self,
        codes: np.ndarray,
        minutes: np.ndarray,
        days: np.ndarray,
        traits: np.ndarray,
        questions: np.ndarray,
        asked: np.ndarray,
    ) -> None: ...
    def offer(
        self, chosen: np.ndarray, factors: np.ndarray, width: int
    ) -> tuple[np.ndarray, ...]: ...
    def slopes(
        self,
        chosen: np.ndarray,
        factors: np.ndarray,
        places: np.ndarray,
        by_place: np.ndarray,
        by_total: np.ndarray,
    ) -> np.ndarray: ...
