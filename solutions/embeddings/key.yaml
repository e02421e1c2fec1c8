embeddings_same_loss:
  answer: b
  wrong:
    a: That keeps every cosine. But the loss is made of dot products, which depend on length.
    c: That keeps the distances between words. Multiply out the dot product of two shifted vectors.
    d: >-
      The score of centre c with context o would become that of centre o with context c. Must those
      be equal?
embeddings_scores:
  answer: 120
  wrong:
    100: You have counted the negatives. The real pairs have scores too.
    6: That is for a single pair.
    25: Each pair has negatives of its own.
    1000000: That is the cost of a softmax over the whole vocabulary, which this loss avoids.
    36000: That counts multiplications. The question counts whole dot products.
  otherwise: Count the scores in the formula for one pair, and then for the batch.
