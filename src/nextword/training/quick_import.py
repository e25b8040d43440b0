"""Importing Lightning without torchmetrics and PyTorch's compiler, which take 85% of its time.

Lightning wants them for `LightningModule.log` and for compiled modules, and our loop has neither.
A user's own code may, so this is only for a process that runs nothing but ours.
"""

import sys
from importlib import import_module, metadata
from types import SimpleNamespace
from typing import Any

# What Lightning takes from the two may change, so a later release gets the plain import.
_TRIED_UP_TO = (2, 6)


def import_lightning() -> None:
    if tuple(map(int, metadata.version("pytorch-lightning").split(".")[:2])) > _TRIED_UP_TO:
        return
    import_module("torch")
    unused = type("Unused", (), {})
    stand_ins: dict[str, Any] = {
        "torchmetrics": SimpleNamespace(
            Metric=unused, MetricCollection=unused, __version__=metadata.version("torchmetrics")
        ),
        "torch._dynamo": SimpleNamespace(OptimizedModule=unused, disable=_as_it_is),
    }
    absent = stand_ins.keys() - sys.modules.keys()
    sys.modules.update({name: stand_ins[name] for name in absent})
    try:
        import_module("pytorch_lightning")
    finally:
        for name in absent:  # whatever needs the real ones later, as optimizers do, gets them
            del sys.modules[name]


def _as_it_is(function: Any, *_: Any, **__: Any) -> Any:
    return function
