autoencoder_representation:
  answer: c
  wrong:
    a: That is classical machine learning. No classifier can recover what its features have missed.
    b: That is a knowledge-based system, and nobody can list all the cases.
    d: A single pixel says almost nothing about a car, and a weighted sum of pixels says little more.
autoencoder_hierarchy:
  answer: a
  wrong:
    b: The first layer sees only pixels. How much can one layer make of those?
    c: The data give no values for those layers, which is why they are called hidden.
    d: A smaller image is still pixels. Think about what the last layer of such a network is.
autoencoder_wide_code:
  answer: d
  wrong:
    a: The raw pixels also differ between classes. The loss never sees a label.
    b: What in this network forces it to describe an image in a few numbers?
    c: A store of training images would not rebuild new ones.
