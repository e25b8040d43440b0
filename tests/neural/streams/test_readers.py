"""Each reader against PyTorch's own layers, or a plain rendering of its paper."""

import torch

from nextword.neural import lstm, transformer

SHAPE = {"dim": 8, "hidden": 12, "layers": 1, "dropout": 0.0}


def read(reader, x, reach, length):
    memory, outputs = reader.blank(1, 0), []
    for part, own in zip(x.split(length), reach.split(length), strict=True):
        output, memory = reader(part[None], own[None], memory)
        outputs.append(output[0])
    return torch.cat(outputs)


@torch.no_grad()
def test_the_lstm_is_pytorchs_and_forgets_between_documents():
    torch.manual_seed(0)
    reader, x = lstm.Lstm(lstm.Settings(**SHAPE)).eval(), torch.randn(20, 8)
    layer, plain = reader.layers[0], torch.nn.LSTM(8, 12)
    for weight, own in zip(
        plain.parameters(), (layer.W, layer.U, layer.b.normal_(), 0), strict=True
    ):
        weight.copy_(own)
    hidden = torch.cat(
        [part for own in x.split(13) for part in (torch.zeros(1, 12), plain(own[1:])[0])]
    )
    expected = reader.norm(reader.skip(x) + layer.project(hidden))
    for length in (1, 6):
        torch.testing.assert_close(read(reader, x, torch.arange(20) % 13 + 1, length), expected)


@torch.no_grad()
def test_the_transformer_attends_within_its_window_by_relative_position():
    torch.manual_seed(0)
    reader = transformer.Transformer(transformer.Settings(context=4, **SHAPE)).eval()
    x, reach, block, expected = torch.randn(20, 8), torch.arange(20) % 13 + 1, reader.blocks[0], []
    for now in range(20):
        seen = block.norm(x[now + 1 - min(reach[now], 4) : now + 1])
        queries, keys = (own.view(len(seen), -1, 2) for own in (block.query(seen), block.key(seen)))
        angles = torch.arange(len(seen) - 1, -1, -1)[:, None] * reader.speeds.float()
        (a, b), (c, d) = queries[-1].T, keys.unbind(2)
        scores = ((a * c + b * d) * angles.cos() + (a * d - b * c) * angles.sin()).sum(1)
        middle = x[now] + block.join((scores / 32**0.5).softmax(0) @ block.value(seen))
        expected.append(reader.project(middle + block.feed_forward(middle)))
    for length in (1, 6):
        torch.testing.assert_close(read(reader, x, reach, length), torch.stack(expected))
