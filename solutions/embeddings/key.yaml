embeddings_why_close:
  answer: d
  wrong:
    a: Work out the distance between any two different one-hot vectors.
    b: A pair draws one word's `v_in` towards the other's `v_out`, not towards its `v_in`.
    c: Skip-gram has no labels. It sees nothing but running text.
embeddings_scores:
  answer: 120
  wrong:
    100: You have counted the negatives. The real pairs have scores too.
    6: That is for a single pair.
    25: Each pair has negatives of its own.
    1000000: That is the cost of a softmax over the whole vocabulary, which this loss avoids.
    36000: That counts multiplications. The question counts whole dot products.
  otherwise: Count the scores in the formula for one pair, and then for the batch.
