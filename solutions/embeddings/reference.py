import numpy as np


def one_hot_lookup(ids: np.ndarray, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    one_hot = np.array(ids[:, None] == np.arange(len(table)), float)
    return one_hot, one_hot @ table


def skipgram_pairs(sentence: np.ndarray, window: int) -> np.ndarray:
    return np.array(
        [
            (centre, context)
            for i, centre in enumerate(sentence)
            for j, context in enumerate(sentence)
            if 1 <= abs(i - j) <= window
        ]
    )


def log_sigmoid(score: np.ndarray) -> np.ndarray:
    return -np.logaddexp(0, -score)


def negative_sampling_loss(
    v_in: np.ndarray,
    v_out: np.ndarray,
    centres: np.ndarray,
    contexts: np.ndarray,
    negatives: np.ndarray,
) -> float:
    real = np.einsum("pd,pd->p", v_out[contexts], v_in[centres])
    false = np.einsum("pmd,pd->pm", v_out[negatives], v_in[centres])
    return float(-(log_sigmoid(real).sum() + log_sigmoid(-false).sum()) / len(centres))


def negative_sampling_gradients(
    v_in: np.ndarray,
    v_out: np.ndarray,
    centres: np.ndarray,
    contexts: np.ndarray,
    negatives: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    others = np.column_stack([contexts, negatives])
    is_real = np.arange(others.shape[1]) == 0
    v, u = v_in[centres], v_out[others]
    g = (np.exp(log_sigmoid(np.einsum("pmd,pd->pm", u, v))) - is_real) / len(centres)
    d_in, d_out = np.zeros_like(v_in), np.zeros_like(v_out)
    np.add.at(d_in, centres, np.einsum("pm,pmd->pd", g, u))
    np.add.at(d_out, others, np.einsum("pm,pd->pmd", g, v))
    return d_in, d_out


def nearest_words(table: np.ndarray, query: np.ndarray, k: int, exclude: list[int]) -> list[int]:
    # The query's own length divides every cosine alike, so it cannot change their order.
    similarity = table @ query / np.linalg.norm(table, axis=1)
    return [int(word) for word in np.argsort(-similarity) if word not in exclude][:k]


def solve_analogy(table: np.ndarray, a: int, b: int, c: int) -> int:
    unit = table / np.linalg.norm(table, axis=1, keepdims=True)
    (word,) = nearest_words(table, unit[b] - unit[a] + unit[c], 1, [a, b, c])
    return word
