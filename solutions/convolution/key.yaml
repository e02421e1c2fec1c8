convolution_stack:
  answer: 5
  wrong:
    4: Neighbouring windows overlap, so a layer adds less than its kernel's whole side.
    3: With stride 1 the field grows by adding, not by multiplying.
    6: Start from a single pixel, before any layer, and count again.
    10: A 3 × 3 kernel reaches further on both sides.
  otherwise: Follow the field layer by layer, or ask your own `size_and_field`.
convolution_shift:
  answer: c
  wrong:
    a: That would be invariance. A feature map still records where each pattern was found.
    b: Flipping a kernel changes which pattern it responds to, not where the response goes.
    d: That is so for a dense layer. Here, what differs between one position's weights and the next's?
