title: Reading digits
provides: [train.npz]
collects: [weights.npz]
forbid: [sklearn]

functions:
  accuracy: {points: 1}
  train: {points: 5, once: true, cpu_seconds: 10}
  classify: {points: 4}
