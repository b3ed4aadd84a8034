import numpy as np

def predict_online(
    row_start: np.ndarray,
    feature: np.ndarray,
    value: np.ndarray,
    row_of: np.ndarray,
    label_start: np.ndarray,
    label: np.ndarray,
    label_slot_of: np.ndarray,
    is_asked: np.ndarray,
    balanced: bool,
    top: int,
    features: int,
    buffer: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]: ...
