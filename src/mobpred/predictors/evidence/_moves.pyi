import numpy as np

NAMES: list[str]
UNTIMED: list[int]
CANDIDATES: int

def gather(
    places: np.ndarray,
    move_day: np.ndarray,
    move_minute: np.ndarray,
    arrival: np.ndarray,
    run_of_query: np.ndarray,
    query_day: np.ndarray,
    query_minute: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]: ...
