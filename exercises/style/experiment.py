import matplotlib.pyplot as plt
import torch
from sklearn.datasets import load_digits
from torch import nn


def style_experiment() -> None:
    """Turn noise into a digit in each of two textures, through random filters that stay fixed."""
    torch.manual_seed(0)
    row, column = torch.meshgrid(torch.arange(48), torch.arange(48), indexing="ij")
    stripes = (row + column) % 6 < 3
    bars = column % 4 < 2
    style = torch.stack([stripes, bars])[:, None].float() - 0.5
    digit = torch.tensor(load_digits().images[0] / 16, dtype=torch.float32)
    content = nn.Upsample(size=48, mode="bilinear")(digit.expand(2, 1, 8, 8)) - 0.5
    blocks = nn.Sequential(
        nn.Sequential(nn.Conv2d(1, 16, 5, padding=2), nn.ReLU()),
        nn.Sequential(nn.Conv2d(16, 24, 4, stride=2), nn.ReLU()),
    ).requires_grad_(False)
    noise = 0.1 * torch.randn(2, 1, 48, 48)

    columns = {"style": style, "content": content}
    for content_weight in (0.0, 0.01, 0.03, 0.3):
        image = noise.clone().requires_grad_()
        optimiser = torch.optim.Adam([image], lr=0.08, eps=1e-12)
        for _ in range(100):
            loss = transfer_loss(blocks, image, content, style, 0, content_weight, [1.0, 10.0])
            (image.grad,) = torch.autograd.grad(loss, image)
            optimiser.step()
            image.data.clamp_(-0.5, 0.5)
        ours = blocks[0](image.detach())
        from_style = 1000 * float(style_loss(ours, blocks[0](style)))
        from_content = 1000 * float(content_loss(ours, blocks[0](content)))
        title = f"content weight {content_weight:g}"
        columns[f"{title}\nstyle {from_style:.3f}\ncontent {from_content:.1f}"] = image.detach()

    figure, panels = plt.subplots(2, 7, figsize=(13, 4.8), layout="constrained")
    columns = {"Gram matrix of\nthe style": gram_matrices(blocks[0](style))} | columns
    for at, (title, pictures) in enumerate(columns.items()):
        panels[0, at].set_title(title, fontsize=10)
        for axes, picture in zip(panels[:, at], pictures, strict=True):
            colours = {"cmap": "gray_r", "vmin": -0.5, "vmax": 0.5} if at else {}
            axes.imshow(picture.squeeze(), **colours)
            axes.set(xticks=[], yticks=[])
    figure.supxlabel("The losses shown are those at block 0, unweighted and times 1000.", size=10)
    plt.show()


style_experiment()
