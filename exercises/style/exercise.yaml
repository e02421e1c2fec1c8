title: Style and content
library: torch
topics: [Gram matrices, content loss, style loss, optimising an image]
prerequisites: [convolution, autoencoder]

functions:
  gram_matrices:
    points: 4
    hints:
      - Merge height and width into one axis of positions, and leave the other two axes alone.
      - For each image, you want a matrix with a row for each channel times its own transpose.
      - "`@` multiplies a batch of matrices, but `.T` reverses every axis. Look at `.transpose`."
  content_loss:
    points: 3
    forbid: [torch.nn.functional.mse_loss, torch.nn.MSELoss]
    hints:
      - Compare the maps entry by entry. No Gram matrix is needed.
      - The average runs over all four axes. Return the tensor itself, so that it keeps its graph.
  style_loss:
    points: 4
    hints:
      - The two sets of maps may differ in size, but their Gram matrices do not.
      - Each Gram matrix is already an average over its own positions. What is left to average over?
  transfer_loss:
    points: 5
    hints:
      - Take all three pictures through the blocks together, one block at a time.
      - Each block reads the output of the block before it. Add to the loss as you go.
      - Every block has a style term, but only one has a content term.

quiz:
  style_invariance:
    points: 1
    prompt: Which change to an image's feature maps always leaves their Gram matrix as it was?
    choices:
      a: Doubling every activation of every channel
      b: Shuffling the positions, in the same way in every channel
      c: Shuffling the positions, in a different way in each channel
      d: Subtracting from each channel its own mean
  style_doubled_maps:
    points: 1
    prompt: >-
      Some feature maps $F$ have a style loss of 2 against a target that is all zeros. What is the
      style loss of the doubled maps $2F$, against the target $F$?

written:
  points: 2
  prompt: >-
    With a content weight of 0, the experiment makes images with the right texture that are not
    copies of the style images, and that show no digit. Explain both facts from what a Gram matrix
    keeps and what it throws away. What is gained and what is lost as the content weight grows?
