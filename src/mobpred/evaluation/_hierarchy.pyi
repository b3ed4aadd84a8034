import numpy as np

def held_out_nats(
    count: np.ndarray,
    total: np.ndarray,
    kinds: np.ndarray,
    below: np.ndarray,
    discount: float,
    strength: float,
) -> tuple[float, float, float]: ...
