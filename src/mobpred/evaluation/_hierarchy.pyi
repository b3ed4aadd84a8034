import numpy as np

def fit_smoothing(
    count: np.ndarray, total: np.ndarray, kinds: np.ndarray, below: np.ndarray
) -> tuple[float, float, float]: ...
