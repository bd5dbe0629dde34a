import torch

from litter_perception.inference.half_precision import HalfPrecision


def test_half_precision_takes_and_gives_float32_and_keeps_a_huge_variance():
    torch.manual_seed(0)
    norm = torch.nn.BatchNorm2d(4)
    norm.running_var.fill_(1e6)
    norm.weight.data.fill_(1e3)
    module = torch.nn.Sequential(torch.nn.Conv2d(3, 4, 3), norm, torch.nn.LayerNorm(6)).eval()
    pictures = torch.rand(2, 3, 8, 8)
    expected = module(pictures)
    (found,) = HalfPrecision(module)(pictures)
    torch.testing.assert_close(found, expected, atol=0.02, rtol=0)
    assert module[0].weight.dtype == torch.float16
