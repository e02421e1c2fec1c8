depth_width_shortest_graph:
  answer: 6
  wrong:
    17: That adds the products one after another. Must each sum wait for the one before?
    32: That counts all the operations. Depth counts only those on the longest path.
    3: That adds all the products in one operation, but a sum here reads only two numbers.
    4: The sums alone need that depth. The path holds other operations too.
    5: Follow one input all the way to the output. Which kinds of operation does it pass?
  otherwise: Arrange the sums so that as many as possible can be done side by side.
depth_width_low_tent:
  answer: 2
  wrong:
    32: >-
      That holds for full tents, which stretch each half over the whole interval. Which values does
      a low tent pass on?
    16: >-
      Halving the weights does not halve the count. Which values does the first layer pass on to the
      second?
    6: That has every layer add a corner. Do the later layers' inputs ever cross their corners?
    1: The first layer still rises and falls. Do the later layers flatten that?
  otherwise: >-
    Draw the first layer's output. Then ask what the second layer does to values in that range.
depth_width_units:
  answer: 63
  tolerance: 0.001
  wrong:
    64: That is the number of pieces. How many corners lie between them?
    32: That is the number of teeth. The valleys between them are corners too.
    12: Units in one layer cannot reuse each other's corners, as stacked layers do.
    65: The two ends of the interval do not lie strictly inside it.
  otherwise: Count the sawtooth's pieces, then its corners. How many corners can one unit make?
