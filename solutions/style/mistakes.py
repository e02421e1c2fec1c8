import torch

from autograder.checks import mistake

import reference


@mistake(
    "gram_matrices",
    "Your matrix compares positions with positions. It should compare channels, so the transpose "
    "is on the wrong side.",
    credit=0,
)
def over_positions(features):
    flat = features.flatten(2)
    return flat.mT @ flat / flat.shape[2]


@mistake("gram_matrices", "You sum over the positions, so a larger image gets a larger matrix.")
def not_averaged(features):
    return reference.gram_matrices(features) * features[0, 0].numel()


@mistake("gram_matrices", "You divide by the number of channels too, as some texts do. We do not.")
def divided_by_channels(features):
    return reference.gram_matrices(features) / features.shape[1]


@mistake(
    "gram_matrices",
    "You make one large matrix, in which the channels of different images are multiplied together.",
)
def images_mixed(features):
    return reference.gram_matrices(features.flatten(0, 1)[None])


@mistake(
    "gram_matrices", "You subtract each channel's mean. That is a covariance, not a Gram matrix."
)
def centred(features):
    return reference.gram_matrices(features - features.mean((2, 3), keepdim=True))


@mistake(
    "gram_matrices",
    "Your second factor has the shape of a transpose, but its entries are scrambled. Reshaping "
    "does not swap axes.",
)
def reshaped_for_transposed(features):
    n, c, h, w = features.shape
    return features.reshape(n, c, -1) @ features.reshape(n, -1, c) / (h * w)


@mistake("content_loss", "You add up the squared differences. This loss is their average.")
def content_summed(features, target):
    return ((features - target) ** 2).sum()


@mistake("content_loss", "You average over the images alone. Average over every entry.")
def summed_per_image(features, target):
    return ((features - target) ** 2).sum() / len(features)


@mistake("content_loss", "Your loss is halved. This one has no factor of one half.")
def content_halved(features, target):
    return reference.content_loss(features, target) / 2


@mistake("content_loss", "You average the sizes of the differences, and not their squares.")
def absolute_differences(features, target):
    return (features - target).abs().mean()


@mistake(
    "content_loss",
    "You square the average difference, in which opposite errors have cancelled.",
    credit=25,
)
def square_of_mean(features, target):
    return (features - target).mean() ** 2


def gap(features, target):
    return reference.gram_matrices(features) - reference.gram_matrices(target)


@mistake("style_loss", "You add up the squared differences. This loss is their average.")
def style_summed(features, target):
    return (gap(features, target) ** 2).sum()


@mistake(
    "style_loss",
    "You take the Gram matrix of the maps' difference, which still depends on where things are. "
    "Each set of maps needs its own matrix.",
    credit=0,
)
def gram_of_difference(features, target):
    return (reference.gram_matrices(features - target) ** 2).mean()


@mistake(
    "style_loss",
    "You are right only when the sizes agree. The target's matrix is an average over the target's "
    "own positions.",
)
def one_size_for_both(features, target):
    ratio = target.numel() / features.numel()
    return reference.style_loss(features, target * ratio**0.5)


@mistake(
    "style_loss",
    "You average the batch's matrices before you compare them. Each image has its own target.",
)
def batch_pooled(features, target):
    return (gap(features, target).mean(0) ** 2).mean()


@mistake(
    "style_loss",
    "You compare the maps entry by entry, which measures content and not style.",
    credit=0,
)
def maps_compared(features, target):
    return reference.content_loss(features, target)


def outputs(blocks, x):
    return [blocks[: b + 1](x) for b in range(len(blocks))]


@mistake("transfer_loss", "Your content term ignores `content_weight`.")
def content_weight_ignored(blocks, image, content, style, at, alpha, weights):
    return reference.transfer_loss(blocks, image, content, style, at, 1, weights)


@mistake("transfer_loss", "Every block's style term counts once, whatever its weight.")
def style_weights_ignored(blocks, image, content, style, at, alpha, weights):
    return reference.transfer_loss(blocks, image, content, style, at, alpha, [1] * len(blocks))


@mistake("transfer_loss", "You average the blocks' weighted style terms. They are added up.")
def blocks_averaged(blocks, image, content, style, at, alpha, weights):
    shares = [weight / len(blocks) for weight in weights]
    return reference.transfer_loss(blocks, image, content, style, at, alpha, shares)


@mistake(
    "transfer_loss",
    "You compare content at the input of the chosen block, one step too early. Use its output.",
)
def content_one_early(blocks, image, content, style, at, alpha, weights):
    early = reference.content_loss(blocks[:at](image), blocks[:at](content))
    return alpha * early + reference.transfer_loss(blocks, image, content, style, at, 0, weights)


@mistake("transfer_loss", "You compare content at the last block, whatever `content_block` is.")
def content_at_the_end(blocks, image, content, style, at, alpha, weights):
    return reference.transfer_loss(blocks, image, content, style, len(blocks) - 1, alpha, weights)


@mistake("transfer_loss", "You add a content term at every block. Only one block has one.")
def content_everywhere(blocks, image, content, style, at, alpha, weights):
    terms = map(reference.content_loss, outputs(blocks, image), outputs(blocks, content))
    styles = reference.transfer_loss(blocks, image, content, style, at, 0, weights)
    return alpha * sum(terms) + styles


@mistake(
    "transfer_loss",
    "Every block of yours reads the original pictures. It should read the previous block's output.",
    credit=25,
)
def blocks_not_chained(blocks, image, content, style, at, alpha, weights):
    return sum(
        reference.transfer_loss([block], image, content, style, 0, alpha * (b == at), [weights[b]])
        for b, block in enumerate(blocks)
    )


@mistake(
    "transfer_loss",
    "Your style terms aim at the content picture, and `style` is not used.",
    credit=25,
)
def style_from_content(blocks, image, content, style, at, alpha, weights):
    return reference.transfer_loss(blocks, image, content, content, at, alpha, weights)


@mistake(
    "transfer_loss",
    "Your value is right, but the style terms send no gradient to the image. Something has taken "
    "them out of the graph.",
)
def style_terms_detached(blocks, image, content, style, at, alpha, weights):
    given = blocks, image, content, style, at
    with torch.no_grad():
        styles = reference.transfer_loss(*given, 0, weights)
    return styles + reference.transfer_loss(*given, alpha, [0] * len(blocks))
