title: Convolutional networks
library: torch
topics: [convolution, pooling, their gradients, receptive fields, VGG]
prerequisites: [capacity, rectifiers]

functions:
  conv_forward:
    points: 3
    forbid:
      - torch.nn.functional.conv1d
      - torch.nn.functional.conv2d
      - torch.nn.functional.conv3d
      - torch.nn.functional.conv_transpose1d
      - torch.nn.functional.conv_transpose2d
      - torch.nn.functional.conv_transpose3d
      - torch.convolution
      - torch.nn.Conv1d
      - torch.nn.Conv2d
      - torch.nn.Conv3d
      - torch.nn.ConvTranspose1d
      - torch.nn.ConvTranspose2d
      - torch.nn.ConvTranspose3d
      - torch.nn.grad
      - scipy.signal
      - scipy.ndimage
    hints:
      - Pad first, and work out the output's height and width. Then fill it one position at a time.
      - The window of output (i, j) starts at row i × stride and column j × stride of the padded image.
      - "`torch.nn.functional.pad` takes four amounts for an image: left, right, top and bottom."
  conv_backward:
    points: 4
    forbid:
      - torch.autograd
      - torch.Tensor.backward
      - torch.func
      - torch.nn.grad
      - torch.nn.functional.conv_transpose1d
      - torch.nn.functional.conv_transpose2d
      - torch.nn.functional.conv_transpose3d
      - torch.convolution
      - torch.nn.ConvTranspose1d
      - torch.nn.ConvTranspose2d
      - torch.nn.ConvTranspose3d
    returns: [dx, dweight, dbias]
    hints:
      - >-
        Each output is a small dense unit that reads one window. What are the gradients of such a
        unit for its bias, its weights and its inputs?
      - >-
        An output's gradient g goes to its bias as it is, to its kernel as g times the window, and
        to that window of the padded input as g times the kernel.
      - Start with zeros shaped like the padded input and like the weights, and visit the same windows as before.
      - Windows overlap, and all of them share the kernels. Add to a gradient, and never overwrite it.
      - When you cut the padding off, try a padding of 0. What does the slice `0:-0` hold?
  max_pool_forward:
    points: 2
    forbid:
      - torch.nn.functional.max_pool1d
      - torch.nn.functional.max_pool2d
      - torch.nn.functional.max_pool3d
      - torch.nn.functional.max_pool1d_with_indices
      - torch.nn.functional.max_pool2d_with_indices
      - torch.nn.functional.max_pool3d_with_indices
      - torch.nn.functional.adaptive_max_pool1d
      - torch.nn.functional.adaptive_max_pool2d
      - torch.nn.functional.adaptive_max_pool3d
      - torch.nn.MaxPool1d
      - torch.nn.MaxPool2d
      - torch.nn.MaxPool3d
      - torch.nn.AdaptiveMaxPool1d
      - torch.nn.AdaptiveMaxPool2d
      - torch.nn.AdaptiveMaxPool3d
      - scipy.ndimage
    hints:
      - The loop is that of the convolution, but each channel keeps its own result.
      - "`amax` can reduce over a window's two axes at once."
  max_pool_backward:
    points: 3
    forbid:
      - torch.autograd
      - torch.Tensor.backward
      - torch.func
      - torch.nn.functional.max_pool1d
      - torch.nn.functional.max_pool2d
      - torch.nn.functional.max_pool3d
      - torch.nn.functional.max_pool1d_with_indices
      - torch.nn.functional.max_pool2d_with_indices
      - torch.nn.functional.max_pool3d_with_indices
      - torch.nn.functional.adaptive_max_pool1d
      - torch.nn.functional.adaptive_max_pool2d
      - torch.nn.functional.adaptive_max_pool3d
      - torch.nn.MaxPool1d
      - torch.nn.MaxPool2d
      - torch.nn.MaxPool3d
      - torch.nn.AdaptiveMaxPool1d
      - torch.nn.AdaptiveMaxPool2d
      - torch.nn.AdaptiveMaxPool3d
      - scipy.ndimage
      - torch.nn.functional.max_unpool1d
      - torch.nn.functional.max_unpool2d
      - torch.nn.functional.max_unpool3d
      - torch.nn.MaxUnpool1d
      - torch.nn.MaxUnpool2d
      - torch.nn.MaxUnpool3d
    hints:
      - >-
        Move one entry of a window a little. The output follows only if that entry is the winner, so
        the winner gets that output's whole gradient. An entry that wins several windows collects
        the sum.
      - Find each window's winner again from `x`. It differs between examples and between channels.
      - >-
        `window == window.max()` marks every tied entry, but only one may win. `argmax` finds the
        first in a flattened window.
      - "`divmod` turns a position in the flattened window back into a row and a column."
  size_and_field:
    points: 2
    returns: [size, field]
    hints:
      - Carry three numbers through the layers, as the statement's table does.
      - >-
        A kernel of side k covers k units of the layer below, which lie J pixels apart. How much
        further does it reach than one of them?
      - The field grows by (k − 1) J. Only after that is J multiplied by the layer's stride.
  SmallVGG:
    points: 4
    hints:
      - Call `super().__init__()` first. Then loop over `widths`, keeping track of the channels and the side.
      - Only a block's first convolution changes the number of channels, and only its pooling changes the side.
      - The linear layer reads channels × side × side numbers, and nothing comes after it.

quiz:
  convolution_stack:
    points: 1
    prompt: >-
      How many 3 × 3 convolutions of stride 1 must be stacked, with no pooling, for the receptive
      field to be 11 × 11?
  convolution_shift:
    points: 1
    prompt: >-
      An object on a blank background moves one pixel to the right, far from the image's edges. What
      happens to the output of a convolution with stride 1?
    choices:
      a: It stays exactly as it was, since the weights are shared.
      b: It moves one pixel to the left, since the kernel is not flipped.
      c: It moves one pixel to the right.
      d: It changes in a way that depends on where the object was.

written:
  points: 2
  prompt: >-
    In the experiment, shuffling the pixels lowers the accuracy of one network, and leaves the
    other's about the same. Explain both halves of that. Then say why the convolutional network copes
    better with digits that are moved by one pixel, and why it still loses accuracy on them.
