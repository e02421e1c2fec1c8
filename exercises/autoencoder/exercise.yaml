title: Autoencoders and PCA
library: torch
topics: [representation learning, encoder and decoder, reconstruction error, training step, PCA]
prerequisites: [bpn, rectifiers]

functions:
  Autoencoder:
    points: 5
    hints:
      - Call the parent's constructor first. A layer is registered when you assign it to an attribute.
      - There are four linear layers and three activations. Which layer has none after it?
      - Write `forward` in terms of your other two methods.
  reconstruction_error:
    points: 3
    hints:
      - The two axes are treated differently. Which is summed, and which is averaged?
      - Use torch's operations all the way, and return the tensor itself.
  autoencoder_step:
    points: 4
    hints:
      - Three things happen to the gradients in a step. They are cleared, computed and used.
      - If your first step is right and your second is not, what did the first leave behind?
  pca_reconstruction:
    points: 3
    hints:
      - Centre the data, project them, and undo the centring.
      - Look up whether your library call gives the directions as rows or columns, and in what order.
  linear_error_floor:
    points: 2
    hints:
      - The error is the variance in the directions that the code leaves out.
      - Compare your result with the reconstruction error of PCA on the same data.

quiz:
  autoencoder_representation:
    points: 1
    prompt: >-
      A car is hard to detect with a hand-designed "wheel" feature, because of shadows, glare and
      things in the way. What does representation learning do about it?
    choices:
      a: It keeps the hand-designed features, and learns a more flexible classifier on top of them
      b: It stores a written rule for each kind of shadow, glare and obstruction
      c: It learns the features from data, as well as the map from features to answer
      d: It gives up features, and fits a linear classifier to the raw pixels
  autoencoder_hierarchy:
    points: 1
    prompt: How is the work shared out in a deep network that has learnt to recognise objects?
    choices:
      a: Each layer builds more abstract features from the last, and a simple classifier decides
      b: The first layers find whole objects, and later layers break them into corners and edges
      c: Each hidden layer is given its own target features, which a person has labelled beforehand
      d: The hidden layers only shrink the image, and a complicated classifier decides
  autoencoder_wide_code:
    points: 1
    prompt: >-
      An autoencoder for 64 pixels has wide hidden layers, a code of 200 numbers and no penalty.
      Its error falls to almost zero, on new images too. What does that show about its code?
    choices:
      a: It separates the classes, since images of different classes are rebuilt differently
      b: It has found the few causes that really vary from one image to the next
      c: It has memorised the training images, one for each number of the code
      d: Very little, since such a network can simply copy its input

written:
  points: 2
  prompt: >-
    Both networks in the experiment have a code of two numbers. Why does the linear one stop at the
    dashed line however long it trains, and how can yours go below it? Then say what the plots of
    the codes show, given that no method saw a label.
