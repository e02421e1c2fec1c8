from collections import Counter

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from tests.oracles.references import reference_of

embeddings = reference_of("embeddings")
rng = np.random.default_rng(0)
TABLE, OTHER = rng.normal(size=(2, 20, 4)) * rng.uniform(0.2, 3, (2, 20, 1))


def test_lookup_agrees_with_torch():
    ids = torch.tensor([3, 0, 3, 11])
    one_hot, vectors = embeddings.one_hot_lookup(ids.numpy(), TABLE)

    np.testing.assert_array_equal(one_hot, F.one_hot(ids, 20))
    np.testing.assert_allclose(vectors, F.embedding(ids, torch.tensor(TABLE)))


@pytest.mark.parametrize("window", [1, 3, 12])
def test_pairs_are_those_of_the_sentence_with_its_shifts(window):
    sentence = np.array([4, 1, 4, 4, 2, 0, 1, 3])
    expected = Counter()
    for shift in range(1, window + 1):
        expected.update(zip(sentence, sentence[shift:], strict=False))
        expected.update(zip(sentence[shift:], sentence, strict=False))

    assert Counter(map(tuple, embeddings.skipgram_pairs(sentence, window))) == expected


@pytest.mark.parametrize("scale", [1, 100])
def test_loss_and_gradients_agree_with_autograd(scale):
    ids = np.random.default_rng(1).integers(8, size=(15, 5))
    v_in, v_out = (torch.tensor(table, requires_grad=True) for table in (scale * TABLE, OTHER))
    scores = (v_in @ v_out.T)[ids[:, :1], ids[:, 1:]]
    labels = torch.tensor([1.0, 0, 0, 0]).double().expand(15, 4)
    loss = F.binary_cross_entropy_with_logits(scores, labels, reduction="sum") / 15
    loss.backward()
    given = scale * TABLE, OTHER, ids[:, 0], ids[:, 1], ids[:, 2:]

    assert embeddings.negative_sampling_loss(*given) == pytest.approx(loss.item())
    found = embeddings.negative_sampling_gradients(*given)
    np.testing.assert_allclose(found, [v_in.grad, v_out.grad], atol=1e-10)


def neighbours(query, k, exclude):
    allowed = np.setdiff1d(np.arange(20), exclude)
    search = NearestNeighbors(n_neighbors=k, metric="cosine").fit(TABLE[allowed])
    return allowed[search.kneighbors([query], return_distance=False)[0]].tolist()


def test_neighbours_agree_with_scikit_learn():
    for word in range(5):
        query, exclude = TABLE[word] + OTHER[word] / 10, [word, 7]
        assert embeddings.nearest_words(TABLE, query, 12, exclude) == neighbours(query, 12, exclude)


def test_analogies_agree_with_scikit_learn():
    for three in np.arange(18).reshape(6, 3):
        query = np.array([-1, 1, 1]) @ normalize(TABLE[three])
        assert [embeddings.solve_analogy(TABLE, *three)] == neighbours(query, 1, three)
