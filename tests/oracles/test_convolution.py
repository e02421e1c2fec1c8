import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.testing import assert_close

from tests.oracles.references import reference_of

convolution = reference_of("convolution")


@pytest.mark.parametrize(("stride", "padding"), [(1, 0), (1, 2), (2, 1), (3, 0), (4, 3)])
def test_convolution_agrees_with_torch(stride, padding):
    torch.manual_seed(0)
    x, weight, bias = torch.randn(2, 3, 7, 9), torch.randn(4, 3, 3, 2), torch.randn(4)
    inputs = [item.clone().requires_grad_() for item in (x, weight, bias)]
    out = functional.conv2d(*inputs, stride, padding)
    dout = torch.randn_like(out)

    assert_close(convolution.conv_forward(x, weight, bias, stride, padding), out)
    found = convolution.conv_backward(dout, x, weight, stride, padding)
    assert_close(found, torch.autograd.grad(out, inputs, dout))


@pytest.mark.parametrize(("size", "stride"), [(2, 2), (3, 1), (3, 2), (2, 3), (1, 1)])
def test_pooling_agrees_with_torch_even_in_ties(size, stride):
    torch.manual_seed(1)
    x = torch.randint(-3, 2, (2, 3, 7, 9)).float()
    leaf = x.clone().requires_grad_()
    out = functional.max_pool2d(leaf, size, stride)
    dout = torch.randn_like(out)
    out.backward(dout)

    assert_close(convolution.max_pool_forward(x, size, stride), out)
    assert_close(convolution.max_pool_backward(dout, x, size, stride), leaf.grad)


def test_the_field_is_the_span_of_the_pixels_that_a_gradient_reaches():
    layers = [(5, 3, 2), (3, 2, 0), (1, 2, 0), (4, 1, 1)]
    x = out = torch.zeros(1, 1, 200, requires_grad=True)
    for kernel, stride, padding in layers:
        out = functional.conv1d(out, torch.ones(1, 1, kernel), None, stride, padding)
    out[0, 0, 7].backward()
    reached = x.grad[0, 0].nonzero()

    span = int(reached.max() - reached.min()) + 1
    assert convolution.size_and_field(200, layers) == (out.shape[2], span)


def test_vgg_16_ends_in_the_7_by_7_map_that_its_dense_layer_reads():
    layers = [layer for n in (2, 2, 3, 3, 3) for layer in [(3, 1, 1)] * n + [(2, 2, 0)]]
    assert convolution.size_and_field(224, layers)[0] == 7


def test_small_vgg_is_the_network_of_the_statement():
    torch.manual_seed(2)
    net, x = convolution.SmallVGG(1, [8, 16], 8, 10), torch.randn(3, 1, 8, 8)
    *kernels, head = (m for m in net.modules() if isinstance(m, (nn.Conv2d, nn.Linear)))
    a = x
    for at, layer in enumerate(kernels):
        a = convolution.conv_forward(a, layer.weight, layer.bias, 1, 1).clamp(min=0)
        a = convolution.max_pool_forward(a, 2, 2) if at % 2 else a

    assert sum(p.numel() for p in net.parameters()) == 80 + 584 + 1168 + 2320 + 650
    assert_close(net(x), a.reshape(3, 64) @ head.weight.T + head.bias)
