title: Introduction to deep learning
timezone: UTC
slip_cost: 40

limits:
  cpu_seconds: 3
  memory_mb: 512

assignments:
  core:
    title: Backpropagation, regularisation, capacity and adversaries
    exercises: [bpn, weight_decay, l1, batchnorm, capacity, fgsm, gan]
  foundations:
    title: Perceptrons, losses, likelihood and rectifiers
    exercises: [perceptron, losses, likelihood, rectifiers]
  depth:
    title: Depth and convolution
    exercises: [depth_width, convolution]
  representations:
    title: Learning representations
    exercises: [autoencoder, vae, embeddings, style, semi_supervised, adversarial_training]
