depth_width_two_views:
  answer: b
  wrong:
    a: A revision changes the belief in a concept. The concepts are still edges, eyes and a face.
    c: The two measures count different things, so one model can have two depths.
    d: Any graph without cycles has a longest path, whether or not it is arranged in layers.
depth_width_claims:
  answer: d
  wrong:
    a: Think of a function that a single unit computes. Could more layers do it with fewer?
    b: The lecture notes say so, but the loss is not convex. Look at the experiment's trained networks.
    c: Each unit can add a corner wherever you like. What stops you from adding more?
depth_width_units:
  answer: 63
  tolerance: 0.001
  wrong:
    64: Look again at what a single unit adds to the graph.
    32: That is the number of teeth. The valleys between them are corners too.
    12: Units in one layer cannot reuse each other's corners, as stacked layers do.
    65: The two ends of the interval do not lie strictly inside it.
  otherwise: Count the sawtooth's pieces, then its corners. How many corners can one unit make?
