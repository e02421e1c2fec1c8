import numpy as np


def one_hot_lookup(ids: np.ndarray, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(one_hot, vectors): the words as one-hot rows, and as rows of `table`."""
    raise NotImplementedError


def skipgram_pairs(sentence: np.ndarray, window: int) -> np.ndarray:
    """A row (centre, context) for every two words that are at most `window` positions apart."""
    raise NotImplementedError


def negative_sampling_loss(
    v_in: np.ndarray,
    v_out: np.ndarray,
    centres: np.ndarray,
    contexts: np.ndarray,
    negatives: np.ndarray,
) -> float:
    """The loss of each pair together with its negatives, averaged over the pairs."""
    raise NotImplementedError


def negative_sampling_gradients(
    v_in: np.ndarray,
    v_out: np.ndarray,
    centres: np.ndarray,
    contexts: np.ndarray,
    negatives: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """(d_in, d_out): the gradients of that loss for the two tables."""
    raise NotImplementedError


def nearest_words(table: np.ndarray, query: np.ndarray, k: int, exclude: list[int]) -> list[int]:
    """The ids of the `k` words outside `exclude` that are most like `query`, the best first."""
    raise NotImplementedError


def solve_analogy(table: np.ndarray, a: int, b: int, c: int) -> int:
    """The id of the word that is to `c` as `b` is to `a`."""
    raise NotImplementedError
