autoencoder_code_scale:
  answer: d
  wrong:
    a: The code is the output of a layer whose weights and bias you have scaled up.
    b: The two changes are in different layers. At which point between them is the code read?
    c: >-
      Follow a code into the decoder's first layer. Is its bias added before the weights act, or
      after?
autoencoder_linear_decoder:
  answer: b
  wrong:
    a: >-
      The encoder chooses a code for each example. Which reconstructions can the decoder make, from
      any code at all?
    c: Even with a code of its own for each example, where must all the reconstructions lie?
    d: Two ReLUs can pass a number on unchanged, since relu(a) − relu(−a) = a.
autoencoder_new_units:
  answer: 13
  tolerance: 0.01
  wrong:
    5: That was the error before the change. PCA depends on the features' units.
    29: That keeps the same direction as before. Is it still the best one?
    9: >-
      Check what multiplying a feature by 5 does to its variance, and count every direction that is
      dropped.
    25: That is the variance that the code keeps.
    4.33: The error is summed over the features, not averaged.
  otherwise: Find the three new variances, then ask which of them the code can keep.
