import numpy as np

def predict_online(
    row_start: np.ndarray,
    feature: np.ndarray,
    value: np.ndarray,
    label_start: np.ndarray,
    label: np.ndarray,
    row_of: np.ndarray,
    label_slot_of: np.ndarray,
    balanced: bool,
    model: np.ndarray,
    fit: np.ndarray,
) -> np.ndarray: ...
