import pytest
import torch

from nextword.base.matrices import largest_of_rows, linear, log_sum_exp


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("columns", [3, 100, 1291])
def test_the_largest_are_those_of_topk(columns):
    scores = torch.randn(200, columns)
    scores[0, -1] = 10
    expected = scores.topk(min(5, columns))
    torch.testing.assert_close(tuple(largest_of_rows(scores, 5)), tuple(expected), rtol=0, atol=0)


@pytest.mark.parametrize("rows", [1, 70])
@torch.no_grad()
def test_a_product_and_its_log_sum_agree_with_double_precision(rows):
    inputs, weights, bias = torch.randn(rows, 20), 10 * torch.randn(300, 20), torch.randn(300)
    expected = (inputs.double() @ weights.double().T + bias).logsumexp(1)
    torch.testing.assert_close(log_sum_exp(linear(inputs, weights, bias)), expected.float())


def test_a_products_gradients_are_pytorchs():
    terms = [torch.randn(shape, requires_grad=True) for shape in ((8, 9, 20), (30, 20), (30,))]
    ours, plain = (
        torch.autograd.grad(product(*terms).sin().sum(), terms)
        for product in (linear, torch.nn.functional.linear)
    )
    torch.testing.assert_close(ours, plain, rtol=1e-4, atol=1e-4)
