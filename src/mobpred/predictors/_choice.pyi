import numpy as np

def chances(
    features: np.ndarray,
    offered: np.ndarray,
    chosen: np.ndarray,
    weights: np.ndarray,
    spread: np.ndarray,
    gradient: np.ndarray,
    drift: np.ndarray,
) -> np.ndarray: ...
