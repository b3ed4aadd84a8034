import numpy as np

def sample(
    time: np.ndarray, starts: np.ndarray, step: int, lagging: bool, near_only: bool, capacity: int
) -> np.ndarray: ...
