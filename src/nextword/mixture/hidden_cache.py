"""A cache of hidden states (Grave, Joulin and Usunier 2017).

What followed a like state, earlier in the document, is likely to follow now:

    P(w) is proportional to the sum of exp(sharpness x cosine(h, h[j])) where token j is w
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import normalize

from nextword.base.models import LanguageModel, State
from nextword.base.tokens import Ids, Tokens
from nextword.mixture.cache import LONGEST
from nextword.mixture.gate import Signals
from nextword.neural.layers.history import History
from nextword.neural.streams.model import StreamModel

# Each is a component of the mixture, so the gate chooses among them.
SHARPNESSES = (12.0, 30.0)
_BARRED = -1e3


class HiddenCache:
    """Its signals to the gate are the hidden state, and how near the nearest earlier ones are."""

    size = len(SHARPNESSES)

    def __init__(self, model: LanguageModel) -> None:
        assert isinstance(model, StreamModel)
        self.model = model
        self.signals = model.network.words.weight.shape[1] + self.size

    @torch.inference_mode()
    def scan(self, text: Tokens, slopes: Signals) -> tuple[NDArray[np.float32], Signals]:
        """Each token's probabilities, and the product of its context's signals with `slopes`."""
        found = np.empty((len(text), self.size + slopes.shape[1]), np.float32)
        states = tokens = None
        for run in self.model.runs(text):
            hidden, targets = run.reading.predicted, run.targets[..., None]
            if states is None or tokens is None:
                states, tokens = History(hidden[:, :0]), History(targets[:, :0])
            window = min(LONGEST, int(run.reach[:, 0].max()))
            queries = normalize(hidden, dim=2)
            states = states[run.rows].extended(queries, window)
            tokens = tokens[run.rows].extended(targets, window)
            order = torch.arange(states.length, device=hidden.device)
            distance = order[-hidden.shape[1] :, None] - order
            barred = (distance < 1) | (distance >= run.reach.clamp(max=LONGEST + 1)[..., None])
            cosines = torch.cat(states.products(queries), 2).masked_fill_(barred, _BARRED)
            weights, signals = _attend(cosines, hidden)
            hits = (tokens.latest(states.length).mT == targets).float()
            shares = torch.stack([(own * hits).sum(2) for own in weights], 2)
            own = torch.cat([shares, signals @ signals.new_tensor(slopes)], 2).cpu().numpy()
            found[run.places[run.places >= 0]] = own[run.places >= 0]
        return found[:, : self.size], found[:, self.size :]

    @torch.inference_mode()
    def read(self, context: Ids) -> History:
        states = History(self.model.network.words.weight[None, :0])
        for run in self.model.runs(Tokens.document(context)) if len(context) else ():
            states = states.extended(normalize(run.reading.predicted, dim=2), LONGEST)
        return History(states.latest(LONGEST))

    @torch.inference_mode()
    def advance(self, states: History, state: State) -> History:
        """`state` is the model's, before it reads the next token."""
        return states.extended(normalize(self.model.hidden(state), dim=1)[:, None], LONGEST)

    @torch.inference_mode()
    def recall(self, states: History, state: State) -> tuple[list[NDArray[np.float32]], Signals]:
        """For each sharpness, the weights of each text's latest tokens. And the signals."""
        hidden = self.model.hidden(state)[:, None]
        cosines = torch.cat(states.products(normalize(hidden, dim=2)), 2)[..., -LONGEST:]
        if not states.length:
            cosines = hidden.new_full((len(hidden), 1, 1), _BARRED)
        weights, signals = _attend(cosines, hidden)
        arrays = [own[:, 0, : states.length].cpu().numpy() for own in weights]
        return arrays, signals[:, 0].cpu().numpy()


def _attend(cosines: Tensor, hidden: Tensor) -> tuple[list[Tensor], Tensor]:
    nearest = cosines.amax(2, keepdim=True)
    weights, signals = [], [hidden]
    for sharpness in SHARPNESSES:
        weights.append((cosines * sharpness).softmax(2))
        log_total = sharpness * nearest - weights[-1].amax(2, keepdim=True).log()
        signals.append((log_total - 0.8 * sharpness).clamp(min=-sharpness) * (nearest > _BARRED))
    return weights, torch.cat(signals, 2)
