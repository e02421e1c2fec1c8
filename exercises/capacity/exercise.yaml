title: Parameter counts and VC dimension
library: numpy
topics: [parameter counts, VGG, shattering, VC dimension, growth function]
prerequisites: [bpn]

functions:
  mlp_parameters:
    points: 2
    hints:
      - Parameters belong to each pair of neighbouring layers. How many pairs are there?
      - Every unit that computes something has one bias. The inputs compute nothing.
  conv_parameters:
    points: 2
    hints:
      - Count one filter first. How many numbers does it look at, and how many biases has it?
      - There is one filter for each output channel.
  vgg_parameters:
    points: 4
    hints:
      - Walk through the layers, and keep track of the number of channels and the image's side.
      - A name such as "conv3-64" holds two numbers. Neither is the number of input channels.
      - The dense part is an MLP. How many numbers does its first layer read?
  linear_vc_dimension:
    points: 2
    hints:
      - >-
        Start without a bias. For how many points can you solve w · x = label, whatever the labels
        are? Think of linear independence.
      - >-
        If one point is a linear combination of the others, its score is the same combination of
        theirs. Can you label the others so that its sign is forced? How many points make such a
        combination certain?
      - A bias is a weight on one more input, which is always 1.
  growth_bound:
    points: 3
    hints:
      - Check both ends of your sum. Python's `range` leaves out its upper limit.
      - "`math.comb` gives exact integers of any size. `/` gives floats, which round."
  shattering_classifier:
    points: 3
    forbid: [sklearn]
    returns: [w, b]
    hints:
      - Ask for more than the right signs. Can you make each score equal to its label?
      - Treat `b` as the weight of an extra input that is always 1.
      - With few points there are more unknowns than equations, which not every solver allows.

written:
  points: 2
  prompt: >-
    The experiment shatters three points, but every line fitted to three corners of the XOR square
    gets the fourth wrong. Explain why no line at all can get the four right. Does that failure
    alone prove that the VC dimension of lines in the plane is less than 4? Say why.
