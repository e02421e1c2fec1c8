import math
from itertools import pairwise

import numpy as np

from autograder.checks import mistake

import reference


def convolutions(layers):
    """The input channels, output channels and kernel of each."""
    named = [layer.removeprefix("conv").split("-") for layer in layers if layer != "maxpool"]
    widths = [3] + [int(width) for _, width in named]
    return [(widths[at], widths[at + 1], int(kernel)) for at, (kernel, _) in enumerate(named)]


def network(layers, image_size, dense, conv=reference.conv_parameters, flat=None):
    """The right count, but for the part that is passed in."""
    found, side = convolutions(layers), image_size // 2 ** layers.count("maxpool")
    inputs = flat(found[-1][1], side) if flat else found[-1][1] * side**2
    return sum(conv(*layer) for layer in found) + reference.mlp_parameters([inputs, *dense])


def fit(points, targets):
    solution = np.linalg.pinv(np.column_stack([points, np.ones(len(points))])) @ targets
    return solution[:-1], solution[-1]


@mistake("mlp_parameters", "You count the weights, but not the biases.")
def mlp_without_biases(sizes):
    return sum(m * n for m, n in pairwise(sizes))


@mistake(
    "mlp_parameters",
    "You count a bias for each unit that feeds a layer. Biases belong to the units that receive.",
)
def biases_of_the_inputs(sizes):
    return sum(m * n + m for m, n in pairwise(sizes))


@mistake("mlp_parameters", "You give biases to the inputs too. They only pass their values on.")
def input_layer_has_biases(sizes):
    return reference.mlp_parameters(sizes) + sizes[0]


@mistake("mlp_parameters", "You count one bias for each layer. Every unit has its own.")
def one_bias_per_layer(sizes):
    return sum(m * n + 1 for m, n in pairwise(sizes))


@mistake("mlp_parameters", "You leave out the output layer. Check where your loop ends.")
def last_layer_left_out(sizes):
    return reference.mlp_parameters(sizes[:-1])


@mistake("conv_parameters", "You count the filters' weights, but not their biases.")
def conv_without_biases(c_in, c_out, kernel):
    return c_out * kernel**2 * c_in


@mistake("conv_parameters", "Your filters are one pixel high. `kernel` is the side of a square.")
def kernel_not_squared(c_in, c_out, kernel):
    return c_out * (kernel * c_in + 1)


@mistake("conv_parameters", "You count a bias for each input channel. A bias belongs to a filter.")
def bias_per_input_channel(c_in, c_out, kernel):
    return reference.conv_parameters(c_out, c_in, kernel)


@mistake(
    "conv_parameters",
    "You count a bias for each pair of channels. A filter has just one, however many channels it "
    "reads.",
)
def bias_per_channel_pair(c_in, c_out, kernel):
    return c_out * c_in * (kernel**2 + 1)


@mistake(
    "conv_parameters",
    "Your filters read a single channel. Each has separate weights for every input channel.",
    credit=25,
)
def input_channels_ignored(c_in, c_out, kernel):
    return reference.conv_parameters(1, c_out, kernel)


@mistake(
    "vgg_parameters",
    "You count the weights, but no biases. Every convolution and every dense layer has them.",
)
def network_without_biases(layers, image_size, dense):
    biases = sum(c_out for _, c_out, _ in convolutions(layers)) + sum(dense)
    return network(layers, image_size, dense) - biases


@mistake(
    "vgg_parameters",
    "Each of your convolutions reads as many channels as it writes. It reads what the layer "
    "before it wrote.",
)
def output_width_as_input(layers, image_size, dense):
    return network(layers, image_size, dense, lambda _, n, k: reference.conv_parameters(n, n, k))


@mistake(
    "vgg_parameters",
    "Each of your convolutions reads 3 channels. Only the first one sees the image itself.",
)
def always_three_channels(layers, image_size, dense):
    return network(layers, image_size, dense, lambda _, n, k: reference.conv_parameters(3, n, k))


@mistake(
    "vgg_parameters",
    "You count every convolution as 3×3. Read the kernel's size from the layer's name.",
)
def every_kernel_is_three(layers, image_size, dense):
    return network(layers, image_size, dense, lambda m, n, _: reference.conv_parameters(m, n, 3))


@mistake(
    "vgg_parameters", "You count the convolutions, but not the dense layers that follow.", credit=25
)
def dense_layers_forgotten(layers, image_size, dense):
    return network(layers, image_size, [])


@mistake(
    "vgg_parameters",
    "You leave out the first dense layer, which joins the flattened image to `dense[0]` units.",
)
def first_dense_layer_forgotten(layers, image_size, dense):
    return network(layers, image_size, []) + reference.mlp_parameters(dense)


@mistake(
    "vgg_parameters",
    "Your last feature map is always 7×7. Its side depends on the image's size and on the "
    "poolings.",
)
def map_always_seven(layers, image_size, dense):
    return network(layers, image_size, dense, flat=lambda channels, _: channels * 49)


@mistake(
    "vgg_parameters",
    "Your first dense layer reads only one row of the last feature map. The map is a square.",
)
def side_not_squared(layers, image_size, dense):
    return network(layers, image_size, dense, flat=lambda channels, side: channels * side)


@mistake(
    "vgg_parameters",
    "Your first dense layer reads one number for each channel. It should read every position too.",
)
def map_not_flattened(layers, image_size, dense):
    return network(layers, image_size, dense, flat=lambda channels, _: channels)


@mistake(
    "vgg_parameters",
    "Your first dense layer reads a map as large as the image. The poolings have made it smaller.",
)
def pooling_ignored(layers, image_size, dense):
    return network([layer for layer in layers if layer != "maxpool"], image_size, dense)


@mistake(
    "vgg_parameters",
    "You count each pooling like a 2×2 convolution. Taking a maximum needs no parameters.",
)
def pooling_has_parameters(layers, image_size, dense):
    total = network(layers, image_size, dense)
    for at, layer in enumerate(layers):
        if layer == "maxpool":
            channels = convolutions(layers[:at])[-1][1]
            total += reference.conv_parameters(channels, channels, 2)
    return total


@mistake(
    "vgg_parameters",
    "You count each filter again at every position of the image. All positions share the same "
    "weights.",
    credit=0,
)
def filters_not_shared(layers, image_size, dense):
    total = network(layers, image_size, dense)
    sides = [
        image_size // 2 ** layers[:at].count("maxpool")
        for at, layer in enumerate(layers)
        if layer != "maxpool"
    ]
    for side, layer in zip(sides, convolutions(layers), strict=True):
        total += (side**2 - 1) * reference.conv_parameters(*layer)
    return total


@mistake(
    "vgg_parameters",
    "Your count is right, but you add to the caller's list `dense`, so a second call would go "
    "wrong. Build a new list.",
)
def dense_list_changed(layers, image_size, dense):
    total = network(layers, image_size, dense)
    dense.insert(0, 1)
    return total


@mistake(
    "linear_vc_dimension",
    "A bias makes no difference to your answer, but it lets the boundary leave the origin.",
    credit=0,
)
def bias_never_counted(d, bias):
    return d


@mistake("linear_vc_dimension", "You count a bias even when there is none.", credit=0)
def bias_always_counted(d, bias):
    return d + 1


@mistake(
    "linear_vc_dimension", "Your classifier shatters more points without a bias than with one."
)
def bias_reversed(d, bias):
    return d if bias else d + 1


@mistake(
    "linear_vc_dimension",
    "You give the smallest number of points that can never be shattered. The VC dimension is the "
    "largest that can.",
    credit=25,
)
def first_size_that_fails(d, bias):
    return reference.linear_vc_dimension(d, bias) + 1


@mistake(
    "linear_vc_dimension",
    "Your answer is that for points in a row, whatever the dimension. One set that cannot be "
    "shattered sets no limit, since another may be.",
    credit=0,
)
def points_in_a_row(d, bias):
    return 2 if bias else 1


@mistake("growth_bound", "Your sum stops one term early. It includes the term for `vc` itself.")
def last_term_missing(n, vc):
    return sum(math.comb(n, i) for i in range(vc))


@mistake("growth_bound", "You are always one short, as when the sum leaves out its term for i = 0.")
def first_term_missing(n, vc):
    return reference.growth_bound(n, vc) - 1


@mistake("growth_bound", "You give the sum's last term alone.", credit=25)
def last_term_only(n, vc):
    return math.comb(n, vc)


@mistake(
    "growth_bound",
    "You count all the labellings of `n` points. Past the VC dimension, not all are possible.",
    credit=0,
)
def all_labellings(n, vc):
    return 2**n


@mistake(
    "growth_bound",
    "This is the exact count for linear classifiers. Sauer's sum is a bound for every family of "
    "that VC dimension, and can be larger.",
    credit=25,
)
def exact_count_for_hyperplanes(n, vc):
    return 2 * reference.growth_bound(n - 1, vc - 1) if n else 1


@mistake(
    "growth_bound",
    "Small sums are right, but a large one is slightly off, as happens with floats. `/` always "
    "gives a float, so keep to integers.",
)
def sum_of_floats(n, vc):
    return float(reference.growth_bound(n, vc))


@mistake(
    "growth_bound",
    "Small sums are right, but one that needs over 64 bits wraps round, as numpy's integers do. "
    "Python's own have no limit.",
)
def sum_in_64_bits(n, vc):
    return np.sum([math.comb(n, i) for i in range(vc + 1)])


@mistake(
    "shattering_classifier",
    "You get the signs of a best fit through the origin. Some labellings need the bias, so solve "
    "for it along with `w`.",
    credit=25,
)
def through_the_origin(points, labels):
    return np.linalg.pinv(points) @ labels, 0.0


@mistake(
    "shattering_classifier", "Your boundary separates the classes, but each is on the other's side."
)
def sides_swapped(points, labels):
    return fit(points, -labels)


@mistake(
    "shattering_classifier",
    "The points labelled −1 land exactly on your boundary. They need a score below zero.",
)
def zero_one_targets(points, labels):
    return fit(points, (labels + 1) / 2)


@mistake(
    "shattering_classifier",
    "You get the signs of an exact fit whose bias is reversed. Here the bias is added to the "
    "score, not subtracted as a threshold.",
)
def bias_subtracted(points, labels):
    w, b = fit(points, labels)
    return w, -b


@mistake(
    "shattering_classifier",
    "You get the signs of a boundary halfway between the two classes' means. That is a fair "
    "guess, but need not get every point right.",
    credit=0,
)
def between_the_means(points, labels):
    if len(set(labels)) == 1:
        return np.zeros(points.shape[1]), labels[0]
    plus, minus = points[labels > 0].mean(axis=0), points[labels < 0].mean(axis=0)
    return plus - minus, (minus @ minus - plus @ plus) / 2
