"""A PyTorch module's weights in a result folder."""

import torch
from safetensors.torch import load_file, save

from nextword.base.errors import NextwordError
from nextword.store.results import Draft, Result

_FILE = "weights.safetensors"


def save_weights(module: torch.nn.Module, draft: Draft) -> None:
    tensors = {
        name: tensor.detach().cpu().contiguous() for name, tensor in _tensors(module).items()
    }
    # `save_file` would ignore the umask, and report a full disk as an error of its own.
    (draft.path / _FILE).write_bytes(save(tensors))
    draft.details["parameters"] = sum(parameter.numel() for parameter in module.parameters())


def load_weights(module: torch.nn.Module, result: Result) -> None:
    """Fill `module`, and leave it ready to score."""
    stored = load_file(result.path / _FILE)
    shapes = {name: tensor.shape for name, tensor in _tensors(module).items()}
    if shapes != {name: tensor.shape for name, tensor in stored.items()}:
        raise NextwordError(
            f"The weights in '{result.path}' do not fit its settings: restore it, or train again."
        )
    module.load_state_dict(stored, strict=False)
    module.requires_grad_(False).eval()


def _tensors(module: torch.nn.Module) -> dict[str, torch.Tensor]:
    """Tied weights stand once, under their first name."""
    firsts: dict[int, tuple[str, torch.Tensor]] = {}
    for name, tensor in module.state_dict(keep_vars=True).items():
        firsts.setdefault(id(tensor), (name, tensor))
    return dict(firsts.values())
