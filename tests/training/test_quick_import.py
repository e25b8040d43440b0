import subprocess
import sys

import pytest

PROGRAM = """
import sys
from nextword.store import runtime
runtime.own_process = {}
import nextword.training.loop
print(*(name in sys.modules for name in ("pytorch_lightning", "torchmetrics", "torch._dynamo")))
"""


@pytest.mark.parametrize(("own", "loaded"), [(True, "True False False"), (False, "True True True")])
def test_only_our_own_process_gets_lightning_without_its_extras(own, loaded):
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM.format(own)], text=True)
    assert printed.strip() == loaded
