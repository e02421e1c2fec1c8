title: Word embeddings
library: numpy
topics: [one-hot lookup, skip-gram, negative sampling, cosine similarity, analogies]
prerequisites: [bpn, losses]

functions:
  one_hot_lookup:
    points: 2
    returns: [one_hot, vectors]
    hints:
      - There is a row for each id and a column for each word. What tells you how many words there are?
      - Multiply a one-hot row by a small matrix on paper. What is left?
  skipgram_pairs:
    points: 2
    hints:
      - Think in positions, and turn them into ids last.
      - A negative index wraps round to the end, and `range` stops one short.
  negative_sampling_loss:
    points: 3
    hints:
      - Get the scores first. There are P of them for the real pairs, and P × M for the false ones.
      - >-
        Simplify on paper: −log σ(s) = log(exp(0) + exp(−s)). Then look at `np.logaddexp`.
  negative_sampling_gradients:
    points: 4
    returns: [d_in, d_out]
    hints:
      - >-
        Differentiate one term with respect to its score s. The derivative of log σ(s) is 1 − σ(s).
        Mind the signs, and the mean over the pairs.
      - That gives (σ(s) − 1)/P for a real pair, and σ(s)/P for a negative.
      - A score is a dot product, so its gradient for one vector is the other vector.
      - >-
        A word that is used several times gets the sum of its contributions. Start with a loop over
        the pairs that adds to two tables of zeros.
      - "`d[ids] += rows` counts a repeated id only once. Compare `np.add.at`."
  nearest_words:
    points: 3
    hints:
      - Each row of the table has its own length to divide by.
      - "`np.argsort` puts the smallest first. Leave out the excluded words before you take k."
  solve_analogy:
    points: 3
    hints:
      - Which step leads from a to b? Take that same step from c.
      - Build the query from three unit vectors, and let `nearest_words` do the rest.

quiz:
  embeddings_same_loss:
    points: 1
    prompt: >-
      Which change to both tables is certain to leave the negative sampling loss of every batch as
      it was?
    choices:
      a: Scaling every row to unit length
      b: Changing the sign of every entry
      c: Adding one fixed vector to every row
      d: Swapping `v_in` with `v_out`
  embeddings_scores:
    points: 1
    prompt: >-
      A vocabulary has 50,000 words, with vectors of length 300. How many dot products does the
      negative sampling loss need for a batch of 20 pairs, each with 5 negative words?

written:
  points: 2
  prompt: >-
    No sentence of the experiment's corpus holds two of the twelve words for people. Why does
    "king" still end up close to "queen"? Why are the arrows nearly parallel, and what has that
    to do with the analogies?
