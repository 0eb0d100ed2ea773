"""Cayley's rotation vectors, which are the usual ones to second order in the angle.

SciPy's conversions would take a tenth of the tracker's time.
"""

import numpy as np


def matrix_of(vector: np.ndarray) -> np.ndarray:
    """The rotation (3, 3) about a vector (3,) whose length is twice the half angle's tangent."""
    x, y, z = vector.tolist()
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.asarray(np.eye(3) + (cross + cross @ cross / 2) / (1 + vector @ vector / 4))


def vector_of(matrix: np.ndarray) -> np.ndarray:
    """The inverse of `matrix_of`."""
    skew = matrix - matrix.T
    return np.asarray(2 * skew[[2, 0, 1], [1, 2, 0]] / max(1 + matrix.trace(), 1e-12))
