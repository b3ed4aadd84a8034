import numpy as np

COUNT_NAMES: list[str]
TOTAL_NAMES: list[str]

def gather(
    places: np.ndarray,
    arrival: np.ndarray,
    stay: np.ndarray,
    left: np.ndarray,
    knows_leaving: bool,
    told: np.ndarray,
    log_wait: np.ndarray,
    log_trip: np.ndarray,
    steps: np.ndarray,
    proposed: np.ndarray,
    own_options: int,
    other_options: int,
    may_repeat: bool,
) -> tuple[np.ndarray, np.ndarray]: ...
