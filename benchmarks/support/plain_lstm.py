"""The peer of `lstm`: a tied LSTM with a full softmax, set up as PyTorch's examples advise."""

import time
from itertools import count

import torch
from torch import nn
from torch.nn import functional

from nextword.base.tokens import Tokens
from nextword.data.corpus.stored import Corpus

UNITS, LAYERS, DROPOUT, STREAMS, LENGTH, RATE, CLIP = 200, 2, 0.2, 20, 35, 20.0, 0.25
METHOD = (
    "the plain LSTM has the defaults of PyTorch's `word_language_model` with `--tied`: two layers "
    "of 200, dropout 0.2, batches of 20 x 35, SGD at 20, clipping at 0.25"
)


class Plain(nn.Module):
    def __init__(self, words: int) -> None:
        super().__init__()
        self.encoder, self.decoder = nn.Embedding(words, UNITS), nn.Linear(UNITS, words)
        self.lstm = nn.LSTM(UNITS, UNITS, LAYERS, dropout=DROPOUT, batch_first=True)
        self.dropout, self.decoder.weight = nn.Dropout(DROPOUT), self.encoder.weight
        nn.init.uniform_(self.encoder.weight, -0.1, 0.1)
        nn.init.zeros_(self.decoder.bias)

    def forward(self, ids: torch.Tensor, state: tuple | None) -> tuple[torch.Tensor, tuple]:
        hidden, state = self.lstm(self.dropout(self.encoder(ids[:, :-1])), state)
        logits = self.decoder(self.dropout(hidden)).flatten(0, 1)
        loss = functional.cross_entropy(logits, ids[:, 1:].flatten())
        return loss, tuple(own.detach() for own in state)


def perplexity_after(seconds: float, corpus: Corpus, valid: Tokens) -> tuple[float, float]:
    """On `valid`, after so many seconds of the processor. And the epochs that those allowed."""
    torch.manual_seed(0)
    model, ids = Plain(len(corpus.vocabulary)), torch.tensor(corpus.split("train").ids).long()
    streams = ids[: len(ids) // STREAMS * STREAMS].view(STREAMS, -1).unfold(1, LENGTH + 1, LENGTH)
    optimizer, state = torch.optim.SGD(model.parameters(), RATE), None
    started = time.process_time()
    for step in count():
        if time.process_time() - started > seconds:
            break
        loss, state = model(streams[:, step % streams.shape[1]], state)
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), CLIP)
        optimizer.step()
    with torch.no_grad():
        pieces = [torch.tensor(piece.ids).long()[None] for piece in valid.blocks(1)]
        losses = torch.stack([model.eval()(piece, None)[0] for piece in pieces])
    return losses.mean().exp().item(), step / streams.shape[1]
