title: Weight decay
library: numpy
topics: [L2 penalty, weight decay, quadratic approximation, shrinkage along eigenvectors]
prerequisites: [bpn]

functions:
  l2_penalty:
    points: 3
    hints:
      - Square first, then add up, so that weights of opposite sign cannot cancel.
      - The result is one number, whatever the shape of `w`. A matrix product will not give that.
  weight_decay_step:
    points: 4
    returns: [w, b]
    hints:
      - Write down the gradient of loss plus penalty, then take an ordinary step down all of it.
      - The penalty adds `alpha * w` to the weights' gradient, and nothing to the biases'.
      - Try zero gradients. The weights should shrink a little, and the biases should not move.
  l2_solution:
    points: 4
    hints:
      - >-
        At the minimum, the gradients of the loss and of the penalty add up to zero. The loss's is
        H(w − w*).
      - >-
        Collect the terms in w. That leaves a linear system: what is its matrix, and what is its
        right-hand side?
      - The system is (H + αI)w = Hw*. Take care, since `h + alpha` adds to every entry.
      - With `alpha` at zero, you should get `w_star` back.
  eigen_shrinkage:
    points: 3
    hints:
      - >-
        Solve the problem for a single weight first, where H is one number λ. By what is w*
        multiplied?
      - >-
        Since I = QQᵀ, the matrix H + αI has the eigenvectors of H, with eigenvalues λ + α. So each
        eigenvector is a one-weight problem of its own.
      - The diagonal holds the eigenvalues only when the rest of the matrix is zero.
      - "`np.linalg` has routines for symmetric matrices. Read which of them promise an order."

written:
  points: 2
  prompt: >-
    In the experiment, the path from $w^*$ to the origin is curved, and $w_2$ even grows for a
    while as the penalty gets stronger. Explain the shape of the path from the two eigenvalues.
    Then say what does shrink steadily, if single weights need not.
