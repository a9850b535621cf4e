"""Average-linkage clustering of weighted unit vectors."""

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

# Two groups that each have many rows are each a subject of their own, such as screens and cameras, however related.
# So a pair must be closer by this much for each average row that the lighter one weighs, beyond a few and to a limit.
_PENALTY = 0.025
_FREE_ROWS = 2
_PENALISED_ROWS = 10


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def clusters(vectors: Vectors, weights: Vectors, threshold: float) -> list[list[int]]:
    """The groups of rows, once no two have a mean similarity as high as `threshold`."""
    groups = {row: [row] for row in range(len(vectors))}
    weights = weights / weights.mean()
    penalties = np.zeros_like(weights)
    # Rounded, so that the last bits of a matrix product, which vary with the processor, seldom break a tie.
    similarity = (vectors @ vectors.T).round(4)
    np.fill_diagonal(similarity, -np.inf)
    appeal = similarity.copy()
    while len(groups) > 1:
        kept, joined = divmod(int(appeal.argmax()), len(vectors))
        if appeal[kept, joined] < threshold:
            break
        mean = np.average(similarity[[kept, joined]], axis=0, weights=weights[[kept, joined]])
        weights[kept] += weights[joined]
        groups[kept] += groups.pop(joined)
        penalties[kept] = _PENALTY * np.clip(weights[kept] - _FREE_ROWS, 0, _PENALISED_ROWS)
        for matrix, row in ((similarity, mean), (appeal, mean - np.minimum(penalties, penalties[kept]))):
            matrix[kept] = matrix[:, kept] = row
            matrix[joined] = matrix[:, joined] = -np.inf
    return [sorted(rows) for rows in groups.values()]
