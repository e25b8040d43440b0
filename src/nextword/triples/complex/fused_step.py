"""One Adagrad step of ComplEx on a CPU: the gradient of `ComplEx.loss`, written out.

PyTorch does the matrix products, in buffers that are reused. Numba does all that lies between.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from nextword.base.kernels import float_kernel
from nextword.data.graph.names import Indices
from nextword.triples.candidates import Batch

Matrix = NDArray[np.float32]


@float_kernel
def _ask(rows: Matrix, links: Matrix, batch: Any, questions: Matrix, pairs: Matrix) -> None:
    """questions = h r, and pairs = conj(h) t."""
    dim = rows.shape[1] // 2
    for i in range(len(batch.heads)):
        h, r, t = rows[batch.heads[i]], links[batch.relations[i]], rows[batch.tails[i]]
        _multiply(h, r, np.float32(1), questions[i], dim)
        _multiply(h, t, np.float32(-1), pairs[i], dim)


@float_kernel
def _multiply(a: Matrix, b: Matrix, sign: np.float32, out: Matrix, dim: int) -> None:
    """out = a b, or conj(a) b if `sign` is -1."""
    a_im, b_im, out_im = a[dim:], b[dim:], out[dim:]
    for k in range(dim):
        out[k] = a[k] * b[k] - sign * a_im[k] * b_im[k]
        out_im[k] = a[k] * b_im[k] + sign * a_im[k] * b[k]


@float_kernel
def _add_product(a: Matrix, b: Matrix, sign: np.float32, out: Matrix, dim: int) -> None:
    """out += a b, or conj(a) b if `sign` is -1."""
    a_im, b_im, out_im = a[dim:], b[dim:], out[dim:]
    for k in range(dim):
        out[k] += a[k] * b[k] - sign * a_im[k] * b_im[k]
        out_im[k] += a[k] * b_im[k] + sign * a_im[k] * b[k]


@float_kernel
def _backward(
    rows: Matrix,
    links: Matrix,
    batch: Any,
    d_questions: Matrix,
    d_pairs: Matrix,
    d_rows: Matrix,
    d_links: Matrix,
) -> None:
    """Add the gradients that reach the vectors through `_ask`."""
    dim = rows.shape[1] // 2
    plain, conjugate = np.float32(1), np.float32(-1)
    for i in range(len(batch.heads)):
        h, r, t = batch.heads[i], batch.relations[i], batch.tails[i]
        _add_product(links[r], d_questions[i], conjugate, d_rows[h], dim)
        _add_product(rows[h], d_questions[i], conjugate, d_links[r], dim)
        _add_product(d_pairs[i], rows[t], conjugate, d_rows[h], dim)
        _add_product(rows[h], d_pairs[i], plain, d_rows[t], dim)


@float_kernel
def _descend(
    table: Matrix, sums: Matrix, ids: Indices, gradient: Matrix, penalties: Any, rate: float
) -> float:
    """Add each row's N3 gradient, and take Adagrad's step. Returns the penalty."""
    dim = table.shape[1] // 2
    step, epsilon, total = np.float32(rate), np.float32(1e-10), 0.0
    for i in range(len(ids)):
        row, squares, g = table[ids[i]], sums[ids[i]], gradient[i]
        if penalties[i]:
            row_im, g_im = row[dim:], g[dim:]
            slope, cubes = np.float32(3 * penalties[i]), np.float32(0)
            for k in range(dim):
                square = row[k] * row[k] + row_im[k] * row_im[k]
                modulus = np.sqrt(square)
                cubes += square * modulus
                g[k] += slope * modulus * row[k]
                g_im[k] += slope * modulus * row_im[k]
            total += penalties[i] * cubes
        for k in range(2 * dim):
            squares[k] += g[k] * g[k]
            row[k] -= step * g[k] / (np.sqrt(squares[k]) + epsilon)
    return total


class _Softmax:
    """The cross-entropy of choosing among the rows of a table, and its two gradients."""

    def __init__(self, questions: int, choices: int, width: int, precision: torch.dtype) -> None:
        self.inputs, self.d_inputs = torch.zeros(2, questions, width)
        self.d_table = torch.zeros(choices, width)
        self._inputs, self._d_inputs = torch.empty(2, questions, width, dtype=precision)
        self._table, self._d_table = torch.empty(2, choices, width, dtype=precision)
        self._scores = torch.empty(questions, choices, dtype=precision)
        self._questions = torch.arange(questions)

    def scores(self, table: Tensor) -> Tensor:
        self._table.copy_(table)
        return torch.mm(self._inputs.copy_(self.inputs), self._table.T, out=self._scores)

    def backward(self, targets: Indices, weight: float) -> float:
        """`weight` times the mean loss of the scores as they now stand."""
        errors = torch.softmax(self._scores, dim=1, out=self._scores)
        places = self._questions, torch.from_numpy(targets)
        right = errors[places]
        errors[places] = right - 1
        scale = weight / len(targets)
        self._d_inputs.addmm_(errors, self._table, beta=0, alpha=scale)
        self._d_table.addmm_(errors.T, self._inputs, beta=0, alpha=scale)
        self.d_inputs.copy_(self._d_inputs)
        self.d_table.copy_(self._d_table)
        return -scale * float(right.float().clamp_(min=1e-30).log().sum())


class FusedStep:
    """Updates the two tables in place. Every batch has the shape of the first."""

    def __init__(
        self,
        entities: Tensor,
        relations: Tensor,
        sums: dict[str, Tensor],
        penalties: Matrix,
        relation_weight: float,
        precision: torch.dtype,
    ) -> None:
        self.entities, self.relations, self.sums = entities.detach(), relations.detach(), sums
        self.penalties, self.relation_weight, self.precision = penalties, relation_weight, precision
        self.rows = torch.empty(0)

    def _allocate(self, batch: Batch) -> None:
        questions, width = len(batch.heads), self.entities.shape[1]
        self.rows = torch.empty(len(batch.candidates), width)
        self.which_tail = _Softmax(questions, len(self.rows), width, self.precision)
        self.which_relation = _Softmax(questions, len(self.relations), width, self.precision)

    def __call__(self, batch: Batch, rate: float) -> float:
        if not len(self.rows):
            self._allocate(batch)
        which_tail, which_relation = self.which_tail, self.which_relation
        torch.index_select(self.entities, 0, torch.from_numpy(batch.candidates), out=self.rows)
        rows, links = self.rows.numpy(), self.relations.numpy()
        _ask(rows, links, batch, which_tail.inputs.numpy(), which_relation.inputs.numpy())

        scores = which_tail.scores(self.rows)
        if len(rows) < len(self.entities):
            own = torch.from_numpy(np.stack([batch.heads, batch.tails], axis=1))
            certain = scores.gather(1, own)
            scores.sub_(torch.from_numpy(batch.log_chance).to(self.precision))
            scores.scatter_(1, own, certain)
        loss = which_tail.backward(batch.tails, 1)
        if self.relation_weight:
            which_relation.scores(self.relations)
            loss += which_relation.backward(batch.relations, self.relation_weight)
        else:
            which_relation.d_table.zero_()

        d_rows, d_links = which_tail.d_table.numpy(), which_relation.d_table.numpy()
        d_questions, d_pairs = which_tail.d_inputs.numpy(), which_relation.d_inputs.numpy()
        _backward(rows, links, batch, d_questions, d_pairs, d_rows, d_links)
        each = self.penalties[batch.relations] / len(batch.heads)
        for name, table, ids, gradient, used in (
            ("entities", self.entities, batch.candidates, d_rows, [batch.heads, batch.tails]),
            ("relations", self.relations, np.arange(len(links)), d_links, [batch.relations]),
        ):
            penalties = np.bincount(np.concatenate(used), np.tile(each, len(used)), len(ids))
            loss += _descend(table.numpy(), self.sums[name].numpy(), ids, gradient, penalties, rate)
        return loss
