style_invariance:
  answer: b
  wrong:
    a: Each entry is an average of products. What happens to a product when both factors double?
    c: The diagonal would survive that. But which values are multiplied in the other entries?
    d: That would turn it into a covariance matrix. Try it on a channel that is constant.
style_what_is_learnt:
  answer: c
  wrong:
    a: The network is only the measuring instrument. Filters of zero would make any loss vanish.
    b: Those are the target. They are fixed by the style image and the network.
    d: You choose those beforehand. Descent would just drive them all down.
