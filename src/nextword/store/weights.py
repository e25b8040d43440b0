"""A PyTorch module's weights in a result folder."""

import torch
from safetensors.torch import load_model, save_model

from nextword.store.results import Draft, Result

_FILE = "weights.safetensors"


def save_weights(module: torch.nn.Module, draft: Draft) -> None:
    save_model(module, str(draft.path / _FILE))
    # safetensors writes its file for the owner alone, whatever the umask.
    (draft.path / _FILE).chmod(draft.path.stat().st_mode & 0o666)
    draft.details["parameters"] = sum(parameter.numel() for parameter in module.parameters())


def load_weights(module: torch.nn.Module, result: Result) -> None:
    """Fill `module`, and leave it ready to score."""
    load_model(module, result.path / _FILE)
    module.requires_grad_(False).eval()
