import numpy as np

def leaps(
    time_us: np.ndarray,
    lats: np.ndarray,
    lons: np.ndarray,
    spans: np.ndarray,
    least_m: float,
    most_m_s: float,
) -> np.ndarray: ...
