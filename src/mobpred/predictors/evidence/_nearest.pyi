import numpy as np

def nearest_earlier(
    states: np.ndarray, asked: np.ndarray, count: int, look_back: int
) -> np.ndarray: ...
