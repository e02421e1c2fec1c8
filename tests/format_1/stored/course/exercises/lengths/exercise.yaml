title: Lengths
library: numpy
prerequisites: [ranges]
limits: {cpu_seconds: 5}
functions:
  length: {points: 2}
  clip_length: {points: 4}
quiz:
  clip_factor:
    points: 2
    prompt: By what is $(3, 4)$ multiplied when its length is clipped to 2?
written:
  points: 4
  prompt: Why clip a gradient's length, and not each entry?
