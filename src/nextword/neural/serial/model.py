"""The serial architecture: a context and one candidate word go in, and one score comes out.

    score(w) = u . relu(d + A x + B r[w]) + k log P_ngram(w)

The context's share, d + A x, is computed once for all candidates. They are an n-gram model's
likeliest words, as in Schwenk's shortlists (2007). A softmax of their scores shares out the mass
that the n-gram gave them, and every other word keeps the n-gram's probability.
"""

from dataclasses import replace
from typing import Annotated

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from nextword.base.conversion import Limits
from nextword.base.errors import NextwordError
from nextword.base.learner import Batch
from nextword.base.models import LanguageModel, State
from nextword.base.settings import Count, parse_settings
from nextword.base.tokens import Ids, Tokens
from nextword.base.vocabulary import END
from nextword.data.corpus.stored import Corpus
from nextword.neural.layers.dropout import Dropout
from nextword.neural.layers.embedding import Embedding
from nextword.neural.learner import VALIDATION_TOKENS, ScheduledLearner
from nextword.neural.network import Encoder
from nextword.neural.serial.shortlists import Hits, held_out_hits, hits
from nextword.neural.settings import TrainingSettings, resolve
from nextword.neural.shuffle import Shuffle
from nextword.neural.spans import Spans, cut_spans
from nextword.ngram import settings as ngram
from nextword.ngram.model import NgramModel
from nextword.store import gpu
from nextword.store.job import Job
from nextword.store.results import Result
from nextword.store.runtime import Runtime
from nextword.store.weights import load_weights, save_weights


class Settings(TrainingSettings):
    # Hidden units.
    hidden: Count = 128
    # Candidates that the n-gram model proposes at each place.
    shortlist: Annotated[int, Limits(ge=2, le=1024)] = 32
    # The n-gram model's order, unless `--from` gives the model.
    order: Count = 5
    # The network learns from about this many tokens at most, whose shortlists are held in memory.
    max_tokens: Annotated[int, Limits(ge=1000)] = 4_000_000


class Serial(Encoder):
    def __init__(self, vocabulary: int, settings: Settings) -> None:
        super().__init__()
        assert settings.dim is not None and settings.dropout is not None
        self.history, self.width = settings.context, settings.hidden
        self.words = Embedding(vocabulary, settings.dim, spread=0.1)
        self.dropout = Dropout(settings.dropout)
        self.context = nn.Linear(settings.context * settings.dim, settings.hidden)
        self.candidate = nn.Linear(settings.dim, settings.hidden, bias=False)
        # At first the network adds nothing, and the model is the n-gram.
        self.score = nn.Parameter(torch.zeros(settings.hidden))
        self.trust = nn.Parameter(torch.ones(()))

    def forward(self, spans: Spans) -> Tensor:
        """The context's share of the hidden layer: (examples, hidden)."""
        x = spans.windows(self.dropout(self.words(spans.recent(self.history))))
        share: Tensor = self.context(x.flatten(1))
        return share

    def choose(self, share: Tensor, words: Tensor, scores: Tensor) -> Tensor:
        """Log-probabilities within each shortlist: (examples, shortlist), like both arguments."""
        hidden = (self.candidate(self.words(words)) + share[:, None]).relu_()
        return torch.log_softmax((hidden @ self.score).float() + self.trust * scores, 1)

    def log_probabilities(self, spans: Spans, words: Tensor, scores: Tensor) -> Tensor:
        """Of each target within its shortlist."""
        return (self.choose(self(spans), words, scores) * (words == spans.targets[:, None])).sum(1)


class SerialModel(LanguageModel):
    """Like its n-gram model, it starts afresh at each sentence."""

    def __init__(self, network: Serial, base: NgramModel, size: int, device: torch.device) -> None:
        self.network, self.device = gpu.placed(network, device), device
        self.base, self.size, self.vocabulary = base, size, base.vocabulary

    @gpu.scoring
    @torch.inference_mode()
    def log_probabilities(self, text: Tokens) -> NDArray[np.float32]:
        result = self.base.log_probabilities(text)
        sentences = Tokens.lines(text.ids)
        for found in hits(self.base, text, self.size):
            words, scores = (torch.from_numpy(own).to(self.device) for own in found[1:])
            spans = cut_spans(sentences, found.places, self.network.history, 1).to(self.device)
            within = self.network.log_probabilities(spans, words, scores)
            result[found.places] = (scores.logsumexp(1) + within).cpu().numpy()
        return result

    @torch.inference_mode()
    def read(self, context: Ids) -> State:
        sentence = context[np.flatnonzero(context == END).max(initial=-1) + 1 :]
        return State(self.base.read(sentence), self.network.read(sentence))

    @torch.inference_mode()
    def advance(self, state: State, tokens: Ids) -> tuple[NDArray[np.float32], State]:
        counted, window = state.columns
        scores, counted = self.base.advance(counted, tokens)
        words, chosen = self._shortlists(state)
        hit = words == np.asarray(tokens)[:, None]
        scores[hit.any(1)] = chosen[hit]
        return scores, State(counted, self.network.advance(window, tokens, np.equal(tokens, END)))

    @torch.inference_mode()
    def distribution(self, state: State) -> NDArray[np.float64]:
        distributions = self.base.distribution(state.columns[0])
        words, chosen = self._shortlists(state)
        np.put_along_axis(distributions, words, np.exp(chosen), 1)
        return distributions

    def _shortlists(self, state: State) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """Each text's shortlist, with the log-probabilities that the network gives its words."""
        counted, window = state.columns
        found = self.base.shortlists_after(counted, self.size)
        words, scores = (torch.from_numpy(array).to(self.device) for array in found)
        within = self.network.choose(window.columns[-1], words, scores)
        return found[0], (scores.logsumexp(1, keepdim=True) + within).cpu().numpy()

    def word_vectors(self) -> NDArray[np.float32]:
        return self.network.words.weight.detach().cpu().numpy()


class SerialLearner(ScheduledLearner):
    """Cross-entropy within the shortlist, where it holds the right word."""

    module: Serial

    def __init__(
        self, network: Serial, base: NgramModel, data: Corpus, found: Hits, settings: Settings
    ) -> None:
        self.base, self.found = base, found
        schedule = settings.schedule()
        super().__init__(network, data, schedule, -(-len(found.places) // schedule.batch_size))

    def prepare(self, device: torch.device) -> None:
        super().prepare(device)
        self.text = Tokens.lines(self.data.split("train").ids)
        self.model = SerialModel(self.module, self.base, self.found.words.shape[1], device)
        if self.validates:
            self.valid = _some_sentences(self.data.split("valid"), VALIDATION_TOKENS)
        self.epoch = -1

    def batch(self, update: int, rank: int, world: int) -> Batch:
        epoch, within = divmod(update, self.plan.steps_per_epoch)
        if epoch != self.epoch:
            self.epoch, self.order = epoch, Shuffle(len(self.found.places), self.random(epoch))
        share = -(-self.schedule.batch_size // world)
        first = within * self.schedule.batch_size + rank * share
        chosen = self.order.take(first, first + share)
        places, words, scores = Hits._make(column.take(chosen, 0) for column in self.found)
        spans = cut_spans(self.text, places, self.module.history, 1)
        return *spans, torch.from_numpy(words), torch.from_numpy(scores)

    def loss(self, batch: Batch) -> Tensor:
        ids, reach, words, scores = batch
        return -self.module.log_probabilities(Spans(ids, reach), words, scores.float()).mean()

    def validate(self) -> dict[str, float]:
        if not self.validates:
            return {}
        scores = self.model.log_probabilities(self.valid)
        return {"valid_perplexity": float(np.exp(-scores.mean(dtype=np.float64)))}


def _some_sentences(text: Tokens, size: int) -> Tokens:
    """Evenly spaced sentences that hold about `size` tokens."""
    sentences = np.split(text.ids, Tokens.lines(text.ids).documents[1:-1])
    return Tokens.lines(np.concatenate(sentences[:: -(-len(text) // size)]))


def _base(data: Corpus, settings: Settings, job: Job) -> tuple[NgramModel, ngram.Settings]:
    """The n-gram model, stored as a submodel, and the settings that make another like it."""
    if not job.bases:
        result = job.services.train_submodel("ngram", data, {"order": settings.order}, job.draft)
    elif [base.kind for base in job.bases] == ["ngram"]:
        result = job.bases[0]
        job.draft.add_submodel(result)
    else:
        raise NextwordError("`serial` is built on one n-gram model: give that to --from.")
    model: NgramModel = job.services.load(result)
    return model, parse_settings(ngram.Settings, {**result.settings, "order": model.order})


def train(data: Corpus, settings: Settings, job: Job) -> None:
    base, counting = _base(data, settings, job)
    text, valid, size = data.split("train"), data.split("valid"), settings.shortlist
    found = held_out_hits(text, data.vocabulary, counting, size, settings.max_tokens, job.runtime)
    settings = replace(settings, order=base.order)
    examples = len(found.places)
    # Further epochs only memorise the training text, which the n-gram has done already.
    epochs = 1 if examples > 500_000 else 2
    settings = resolve(settings, examples, job.draft, dim=64, dropout=0.2, max_epochs=epochs)
    torch.manual_seed(settings.seed)
    network = Serial(len(data.vocabulary), settings)
    job.services.fit(SerialLearner(network, base, data, found, settings))
    save_weights(network, job.draft)
    if len(valid):
        recalled = sum(len(own.places) for own in hits(base, valid, size))
        job.draft.details["shortlist_recall"] = recalled / len(valid)


def load(result: Result, runtime: Runtime, base: NgramModel) -> SerialModel:
    device, settings = runtime.use_torch(), parse_settings(Settings, result.settings)
    network = Serial(len(base.vocabulary), settings)
    load_weights(network, result)
    return SerialModel(network, base, settings.shortlist, device)
