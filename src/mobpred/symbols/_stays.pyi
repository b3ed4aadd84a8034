import numpy as np

def find(
    time_us: np.ndarray,
    lat: np.ndarray,
    lon: np.ndarray,
    accuracy_m: np.ndarray | None,
    bounds: np.ndarray,
    radius_m: float,
    least_minutes: float,
    gap_minutes: float,
) -> tuple[np.ndarray, np.ndarray]: ...
