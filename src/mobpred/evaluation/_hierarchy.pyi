import numpy as np

def count(context: np.ndarray, pair: np.ndarray) -> np.ndarray: ...
def blend(
    counted: np.ndarray,
    discount: float,
    strength: float,
    counts: np.ndarray,
    below: np.ndarray,
    is_own: np.ndarray,
    hold_out: bool,
) -> np.ndarray: ...
def fit_smoothing(
    count: np.ndarray, total: np.ndarray, kinds: np.ndarray, below: np.ndarray
) -> tuple[float, float, float]: ...
