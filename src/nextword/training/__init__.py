"""The one Lightning loop."""

from nextword.store import runtime
from nextword.training.quick_import import import_lightning

if runtime.own_process:
    import_lightning()
