"""Each known mistake as another student might write it."""

import math

import numpy as np

from autograder.checks import mistake


def walk(layers, image_size):
    """Each convolution as (input channels, output channels, kernel, side), and the last side."""
    found, channels = [], 3
    for name in layers:
        if name.startswith("conv"):
            found.append((channels, int(name[6:]), int(name[4]), image_size))
            channels = found[-1][1]
        else:
            image_size //= 2
    return found, channels, image_size


def filters(found):
    return sum(k * k * i * o + o for i, o, k, _ in found)


def head(inputs, dense):
    return int(np.dot(np.array([inputs, *dense[:-1]]) + 1, dense))


def choose(n, i):
    return math.factorial(n) // math.factorial(i) // math.factorial(n - i) if i <= n else 0


def solve(points, targets):
    *w, b = np.linalg.lstsq(np.c_[points, np.ones(len(targets))], targets, rcond=None)[0]
    return np.array(w), b


@mistake("mlp_parameters")
def mlp_without_biases(sizes):
    return np.dot(sizes[:-1], sizes[1:])


@mistake("mlp_parameters")
def biases_of_the_inputs(sizes):
    return sum(sizes[i] * (sizes[i + 1] + 1) for i in range(len(sizes) - 1))


@mistake("mlp_parameters")
def input_layer_has_biases(sizes):
    return np.dot(sizes[:-1], sizes[1:]) + sum(sizes)


@mistake("mlp_parameters")
def one_bias_per_layer(sizes):
    return np.dot(sizes[:-1], sizes[1:]) + len(sizes) - 1


@mistake("mlp_parameters")
def last_layer_left_out(sizes):
    return sum((sizes[i - 1] + 1) * sizes[i] for i in range(1, len(sizes) - 1))


@mistake("conv_parameters")
def conv_without_biases(c_in, c_out, kernel):
    return np.prod([kernel, kernel, c_in, c_out])


@mistake("conv_parameters")
def kernel_not_squared(c_in, c_out, kernel):
    return kernel * c_in * c_out + c_out


@mistake("conv_parameters")
def bias_per_input_channel(c_in, c_out, kernel):
    return c_in * c_out * kernel * kernel + c_in


@mistake("conv_parameters")
def bias_per_channel_pair(c_in, c_out, kernel):
    return sum(kernel * kernel + 1 for _ in range(c_in)) * c_out


@mistake("conv_parameters")
def input_channels_ignored(c_in, c_out, kernel):
    return kernel * kernel * c_out + c_out


@mistake("vgg_parameters")
def network_without_biases(layers, image_size, dense):
    found, channels, side = walk(layers, image_size)
    weights = sum(k * k * i * o for i, o, k, _ in found)
    return weights + np.dot([channels * side * side, *dense[:-1]], dense)


@mistake("vgg_parameters")
def output_width_as_input(layers, image_size, dense):
    found, channels, side = walk(layers, image_size)
    return filters((o, o, k, s) for _, o, k, s in found) + head(channels * side**2, dense)


@mistake("vgg_parameters")
def always_three_channels(layers, image_size, dense):
    found, channels, side = walk(layers, image_size)
    return filters((3, o, k, s) for _, o, k, s in found) + head(channels * side**2, dense)


@mistake("vgg_parameters")
def every_kernel_is_three(layers, image_size, dense):
    found, channels, side = walk(layers, image_size)
    return sum(9 * i * o + o for i, o, _, _ in found) + head(channels * side**2, dense)


@mistake("vgg_parameters")
def dense_layers_forgotten(layers, image_size, dense):
    return filters(walk(layers, image_size)[0])


@mistake("vgg_parameters")
def first_dense_layer_forgotten(layers, image_size, dense):
    found, _, _ = walk(layers, image_size)
    return filters(found) + (head(dense[0], dense[1:]) if dense[1:] else 0)


@mistake("vgg_parameters")
def map_always_seven(layers, image_size, dense):
    found, channels, _ = walk(layers, image_size)
    return filters(found) + head(7 * 7 * channels, dense)


@mistake("vgg_parameters")
def side_not_squared(layers, image_size, dense):
    found, channels, side = walk(layers, image_size)
    return filters(found) + head(side * channels, dense)


@mistake("vgg_parameters")
def map_not_flattened(layers, image_size, dense):
    found, channels, _ = walk(layers, image_size)
    return filters(found) + head(channels, dense)


@mistake("vgg_parameters")
def pooling_ignored(layers, image_size, dense):
    found, channels, _ = walk(layers, image_size)
    return filters(found) + head(channels * image_size**2, dense)


@mistake("vgg_parameters")
def pooling_has_parameters(layers, image_size, dense):
    found, channels, side = walk(layers, image_size)
    pooled = [walk(layers[:i], 0)[1] for i in range(len(layers)) if "pool" in layers[i]]
    return filters(found) + sum(4 * c * c + c for c in pooled) + head(channels * side**2, dense)


@mistake("vgg_parameters")
def filters_not_shared(layers, image_size, dense):
    found, channels, side = walk(layers, image_size)
    convs = sum(s * s * o * (k * k * i + 1) for i, o, k, s in found)
    return convs + head(channels * side**2, dense)


@mistake("vgg_parameters")
def dense_list_changed(layers, image_size, dense):
    found, channels, side = walk(layers, image_size)
    dense[:0] = [channels * side**2]
    return filters(found) + head(dense[0], dense[1:])


@mistake("linear_vc_dimension")
def bias_never_counted(d, bias):
    return len(range(d))


@mistake("linear_vc_dimension")
def bias_always_counted(d, bias):
    return float(1 + d)


@mistake("linear_vc_dimension")
def bias_reversed(d, bias):
    return d + (not bias)


@mistake("linear_vc_dimension")
def first_size_that_fails(d, bias):
    return d + 2 if bias else d + 1


@mistake("linear_vc_dimension")
def points_in_a_row(d, bias):
    return 1 + bias


@mistake("growth_bound")
def last_term_missing(n, vc):
    return sum(choose(n, i - 1) for i in range(1, vc + 1))


@mistake("growth_bound")
def first_term_missing(n, vc):
    return sum(choose(n, i + 1) for i in range(vc))


@mistake("growth_bound")
def last_term_only(n, vc):
    return choose(n, vc)


@mistake("growth_bound")
def all_labellings(n, vc):
    return sum(choose(n, i) for i in range(n + 1))


@mistake("growth_bound")
def exact_count_for_hyperplanes(n, vc):
    return sum(2 * choose(n - 1, i) for i in range(vc)) if n > 0 else 1


@mistake("growth_bound")
def sum_in_64_bits(n, vc):
    return int(np.array([choose(n, i) for i in range(min(n, vc) + 1)]).sum())


@mistake("growth_bound")
def sum_of_floats(n, vc):
    term = total = 1
    for i in range(vc):
        term = term * (n - i) / (i + 1)
        total += term
    return round(total)


@mistake("shattering_classifier")
def through_the_origin(points, labels):
    return np.linalg.lstsq(points, labels, rcond=1e-10)[0].tolist(), 0


@mistake("shattering_classifier")
def sides_swapped(points, labels):
    w, b = solve(points, 3.0 * labels)
    return -w, -b


@mistake("shattering_classifier")
def zero_one_targets(points, labels):
    return solve(points, np.where(labels == 1, 1.0, 0.0))


@mistake("shattering_classifier")
def bias_subtracted(points, labels):
    *w, b = np.linalg.pinv(np.c_[points, -np.ones(len(labels))]).dot(labels)
    return w, b


@mistake("shattering_classifier")
def between_the_means(points, labels):
    if abs(labels.sum()) == len(labels):
        return 0 * points[0], labels.sum()
    means = [np.average(points, 0, labels == label) for label in (1, -1)]
    w = means[0] - means[1]
    return w, -w.dot(np.mean(means, axis=0))
