style_invariance:
  answer: b
  wrong:
    a: Each entry is an average of products. What happens to a product when both factors double?
    c: The diagonal would survive that. But which values are multiplied in the other entries?
    d: That would turn it into a covariance matrix. Try it on a channel that is constant.
style_doubled_maps:
  answer: 18
  tolerance: 0.01
  wrong:
    0: A Gram matrix forgets where the responses are, but not how strong they are.
    2: >-
      That would hold if the Gram matrix doubled. Each of its entries averages products of two
      activations.
    32: That is the loss of the doubled maps against zeros. The target is now F.
    6: The difference between the Gram matrices is squared.
    30: The Gram matrices are subtracted first, and squared afterwards.
  otherwise: Write the Gram matrix of the doubled maps in terms of that of F.
