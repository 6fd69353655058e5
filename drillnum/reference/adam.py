"""Adam (Kingma and Ba), with gradient clipping, decoupled weight decay and a cosine schedule."""

import numpy as np

from drillnum._base.types import Array

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8


def clip_gradient(gradient: Array, max_norm: float) -> Array:
    """Shorten the whole gradient to `max_norm` if it is longer: the gradient threshold of [LC] Section 2.4."""
    norm = float(np.linalg.norm(gradient.astype(np.float64)))
    return gradient * (max_norm / norm) if norm > max_norm else gradient


def adam_step(
    weights: Array, gradient: Array, mean: Array, square: Array, step: int, rate: float, decay: float = 0.0
) -> None:
    """Update `weights` and the running moments `mean` and `square` in place. `step` counts from 1."""
    mean[:] = BETA1 * mean + (1 - BETA1) * gradient
    square[:] = BETA2 * square + (1 - BETA2) * gradient**2
    direction = (mean / (1 - BETA1**step)) / (np.sqrt(square / (1 - BETA2**step)) + EPSILON)
    weights -= rate * (direction + decay * weights)


def cosine_rates(first: float, last: float, progress: Array) -> Array:
    """Return the learning rate at each `progress` in [0, 1], falling from `first` to `last` along half a cosine."""
    return last + (first - last) * (1 + np.cos(np.pi * progress)) / 2
