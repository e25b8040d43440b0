"""Whether there is a GPU that works, and what to say when there is none or it is full."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch

from nextword.base.errors import NextwordError

_ABSENT = "PyTorch finds no such GPU here"


@cache
def choose_device(name: str) -> torch.device:
    """`auto` is the first GPU if it works, and otherwise the CPU. A GPU that is named must work."""
    device = torch.device("cuda" if name == "auto" else name)
    if device.type == "cpu" or not (problem := _problem(device)):
        return device
    if name != "auto":
        raise NextwordError(f"The device '{name}' cannot be used ({problem}): use --device cpu.")
    if problem != _ABSENT:
        logging.getLogger(__name__).warning("Using the CPU, as the GPU fails: %s.", problem)
    return torch.device("cpu")


def _problem(device: torch.device) -> str | None:
    """PyTorch counts a card that it has no kernels for, and only warns of an old driver."""
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        try:
            if torch.cuda.is_available() and (device.index or 0) < torch.cuda.device_count():
                torch.ones(2, device=device).sum().item()
                return None
        except RuntimeError as error:
            return _first_sentence(error)
    return _first_sentence(heard[0].message) if heard else _ABSENT


def _first_sentence(message: object) -> str:
    return str(message).strip().partition("\n")[0].partition(". ")[0].rstrip(".")


def used(device: torch.device) -> bool:
    """Code that differs on a GPU asks here, so that a test can take the GPU's way on a CPU."""
    return device.type != "cpu"


def fast_bfloat16(device: torch.device) -> bool:
    """Whether `device` multiplies matrices in bfloat16 natively. Elsewhere it is slower."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@contextmanager
def enough_memory(advice: str) -> Iterator[None]:
    """Turn a full GPU into an error that gives `advice`. It may decorate a function."""
    try:
        yield
    except RuntimeError as error:
        # CUDA and cuBLAS allocate for themselves too, and fail in their own words.
        signs = ("CUDA error: out of memory", "CUBLAS_STATUS_ALLOC_FAILED")
        if isinstance(error, torch.OutOfMemoryError) or any(sign in str(error) for sign in signs):
            raise NextwordError(f"The GPU is out of memory: {advice}.") from None
        raise


# Decorates what a trained model does, for which there is no setting to lower.
scoring = enough_memory("use --device cpu")


@scoring
def placed[M: torch.nn.Module](module: M, device: torch.device) -> M:
    return module.to(device)
