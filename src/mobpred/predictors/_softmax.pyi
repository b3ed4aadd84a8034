import numpy as np

def predict_online(
    row_start: np.ndarray,
    feature: np.ndarray,
    value: np.ndarray,
    label_start: np.ndarray,
    label: np.ndarray,
    row_of: np.ndarray,
    label_slot_of: np.ndarray,
    is_asked: np.ndarray,
    balanced: bool,
    top: int,
    model: np.ndarray,
    fit: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]: ...
