"""A PyTorch module's weights in a result folder."""

from typing import Any

import torch
from torch.nn import init
from torch.overrides import TorchFunctionMode

from nextword.store.results import Draft, Result, damaged

_FILE = "weights.safetensors"
_DRAWS = {torch.rand, torch.randn, torch.Tensor.normal_, torch.Tensor.uniform_}
_DRAWS |= {init.normal_, init.uniform_, init.kaiming_uniform_}


class OwnGenerator(TorchFunctionMode):
    """Modules that this thread makes draw their first weights, but not from the shared generator.

    That one is the caller's, and another thread may be training with it.
    """

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        own = {"generator": torch.Generator()} if func in _DRAWS else {}
        return func(*args, **(kwargs or {}) | own)


def save_weights(module: torch.nn.Module, draft: Draft) -> None:
    from safetensors.torch import save

    tensors = {
        name: tensor.detach().cpu().contiguous() for name, tensor in _tensors(module).items()
    }
    # `save_file` would ignore the umask, and report a full disk as an error of its own.
    (draft.path / _FILE).write_bytes(save(tensors))
    draft.details["parameters"] = sum(parameter.numel() for parameter in module.parameters())


def load_weights(module: torch.nn.Module, result: Result) -> None:
    """Fill `module`, and leave it ready to score."""
    from safetensors import SafetensorError
    from safetensors.torch import load

    try:
        stored = load(result.read(_FILE))
    except SafetensorError:
        raise damaged(result.path, f"{_FILE} cannot be read") from None
    if _layout(stored) != _layout(_tensors(module)):
        raise damaged(result.path, "its weights do not fit its settings")
    if not all(tensor.sum().isfinite() for tensor in stored.values()):
        raise damaged(result.path, f"{_FILE} holds weights that are not numbers")
    module.load_state_dict(stored, strict=False)
    module.requires_grad_(False).eval()


def _layout(tensors: dict[str, torch.Tensor]) -> dict[str, tuple[torch.Size, torch.dtype]]:
    return {name: (tensor.shape, tensor.dtype) for name, tensor in tensors.items()}


def _tensors(module: torch.nn.Module) -> dict[str, torch.Tensor]:
    """Tied weights stand once, under their first name."""
    firsts: dict[int, tuple[str, torch.Tensor]] = {}
    for name, tensor in module.state_dict(keep_vars=True).items():
        firsts.setdefault(id(tensor), (name, tensor))
    return dict(firsts.values())
