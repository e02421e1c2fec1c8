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
    forbid: [sklearn]
    hints:
      - Centre the data, project them, and undo the centring.
      - Look up whether your library call gives the directions as rows or columns, and in what order.
  linear_error_floor:
    points: 2
    forbid: [sklearn]
    hints:
      - >-
        Write a centred example in the basis of all D eigenvectors. Which of its parts does the
        reconstruction lose?
      - >-
        The mean square of the parts along one eigenvector is its eigenvalue. So the error is the
        variance in the directions that the code leaves out.
      - Compare your result with the reconstruction error of PCA on the same data.

quiz:
  autoencoder_code_scale:
    points: 1
    prompt: >-
      In a trained `Autoencoder`, you multiply the weights and the bias of the encoder's last layer
      by 10. You also divide the weights of the decoder's first layer by 10, and leave its bias
      alone. What changes?
    choices:
      a: The reconstructions change, and the codes do not.
      b: Neither the codes nor the reconstructions change.
      c: Both the codes and the reconstructions change.
      d: The codes change, and the reconstructions do not.
  autoencoder_linear_decoder:
    points: 1
    prompt: >-
      An autoencoder has a deep encoder with many ReLUs, and a code of 2 numbers. Its decoder is one
      linear layer with no activation. With the best weights, how does its training error compare
      with that of PCA with $K = 2$?
    choices:
      a: It is lower whenever the data lie on a curved surface.
      b: It cannot be lower, whatever the data.
      c: It is zero, if the encoder is large enough to memorise the examples.
      d: It is always higher, since ReLUs cannot compute a linear projection.
  autoencoder_new_units:
    points: 1
    prompt: >-
      Three uncorrelated features have the variances 9, 4 and 1. A change of units multiplies every
      value of the third by 5. What is then the least error $L$ of a linear autoencoder with a code
      of one number?

written:
  points: 2
  prompt: >-
    Both networks in the experiment have a code of two numbers. Why does the linear one stop at the
    dashed line however long it trains, and how can yours go below it? Then say what the plots of
    the codes show, given that no method saw a label.
