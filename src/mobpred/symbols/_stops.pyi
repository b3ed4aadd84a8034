import numpy as np

def find(
    time: np.ndarray,
    lat: np.ndarray,
    lon: np.ndarray,
    is_new_person: np.ndarray,
    angle: float,
    max_gap: int,
    min_duration: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]: ...
