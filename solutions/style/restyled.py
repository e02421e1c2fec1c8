"""Each known mistake as another student might write it."""

import torch
import torch.nn.functional as F

from autograder.checks import mistake


def rows(features):
    return [maps.reshape(len(maps), -1) for maps in features]


@mistake("gram_matrices")
def over_positions(features):
    return torch.stack([f.T @ f / f.shape[1] for f in rows(features)])


@mistake("gram_matrices")
def not_averaged(features):
    return torch.stack([f @ f.T for f in rows(features)])


@mistake("gram_matrices")
def divided_by_channels(features):
    return torch.stack([f @ f.T / f.numel() for f in rows(features)])


@mistake("gram_matrices")
def images_mixed(features):
    n, c, h, w = features.size()
    flat = features.view(n * c, h * w)
    return torch.mm(flat, flat.t()).div(h * w)


@mistake("gram_matrices")
def centred(features):
    return torch.stack([torch.cov(f, correction=0) for f in rows(features)])


@mistake("gram_matrices")
def reshaped_for_transposed(features):
    return torch.stack([f @ f.view(-1, len(f)) / f.shape[1] for f in rows(features)])


@mistake("content_loss")
def content_summed(features, target):
    return F.mse_loss(features, target, reduction="sum")


@mistake("content_loss")
def summed_per_image(features, target):
    return (features - target).square().flatten(1).sum(1).mean()


@mistake("content_loss")
def content_halved(features, target):
    return 0.5 * F.mse_loss(features, target)


@mistake("content_loss")
def absolute_differences(features, target):
    return F.l1_loss(features, target)


@mistake("content_loss")
def square_of_mean(features, target):
    return F.mse_loss(features.mean(), target.mean())


def gram(features):
    return torch.stack([f @ f.T / f.shape[1] for f in rows(features)])


@mistake("style_loss")
def style_summed(features, target):
    return F.mse_loss(gram(features), gram(target), reduction="sum")


@mistake("style_loss")
def gram_of_difference(features, target):
    return gram(target - features).square().mean()


@mistake("style_loss")
def one_size_for_both(features, target):
    _, _, h, w = features.shape
    ours, theirs = (x.flatten(2) @ x.flatten(2).mT / (h * w) for x in (features, target))
    return F.mse_loss(ours, theirs)


@mistake("style_loss")
def batch_pooled(features, target):
    ours, theirs = (torch.cat(rows(x), dim=1) for x in (features, target))
    return F.mse_loss(ours @ ours.T / ours.shape[1], theirs @ theirs.T / theirs.shape[1])


@mistake("style_loss")
def maps_compared(features, target):
    return (target - features).square().sum() / (target - features).numel()


def terms(blocks, image, content, style, chained=True):
    """The content loss of the pixels and after each block, and the style loss after each block."""
    pictures = current = image, content, style
    contents, styles = [F.mse_loss(image, content)], []
    for block in blocks:
        current = [block(x) for x in (current if chained else pictures)]
        contents.append(F.mse_loss(current[0], current[1]))
        styles.append(F.mse_loss(gram(current[0]), gram(current[2])))
    return torch.stack(contents), torch.stack(styles)


@mistake("transfer_loss")
def content_weight_ignored(blocks, image, content, style, at, alpha, weights):
    contents, styles = terms(blocks, image, content, style)
    return contents[at + 1] + styles @ torch.tensor(weights)


@mistake("transfer_loss")
def style_weights_ignored(blocks, image, content, style, at, alpha, weights):
    contents, styles = terms(blocks, image, content, style)
    return alpha * contents[at + 1] + styles.sum()


@mistake("transfer_loss")
def blocks_averaged(blocks, image, content, style, at, alpha, weights):
    contents, styles = terms(blocks, image, content, style)
    return alpha * contents[at + 1] + (styles * torch.tensor(weights)).mean()


@mistake("transfer_loss")
def content_one_early(blocks, image, content, style, at, alpha, weights):
    contents, styles = terms(blocks, image, content, style)
    return alpha * contents[at] + styles @ torch.tensor(weights)


@mistake("transfer_loss")
def content_at_the_end(blocks, image, content, style, at, alpha, weights):
    contents, styles = terms(blocks, image, content, style)
    return alpha * contents[-1] + styles @ torch.tensor(weights)


@mistake("transfer_loss")
def content_everywhere(blocks, image, content, style, at, alpha, weights):
    contents, styles = terms(blocks, image, content, style)
    return alpha * contents[1:].sum() + styles @ torch.tensor(weights)


@mistake("transfer_loss")
def blocks_not_chained(blocks, image, content, style, at, alpha, weights):
    contents, styles = terms(blocks, image, content, style, chained=False)
    return alpha * contents[at + 1] + styles @ torch.tensor(weights)


@mistake("transfer_loss")
def style_from_content(blocks, image, content, style, at, alpha, weights):
    contents, styles = terms(blocks, image, content, content)
    return alpha * contents[at + 1] + styles @ torch.tensor(weights)


@mistake("transfer_loss")
def style_terms_detached(blocks, image, content, style, at, alpha, weights):
    contents, styles = terms(blocks, image, content, style)
    return alpha * contents[at + 1] + (styles @ torch.tensor(weights)).item()
