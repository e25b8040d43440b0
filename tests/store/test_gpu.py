import warnings

import pytest
import torch

from nextword.base.errors import NextwordError
from nextword.store.gpu import choose_device


def without_kernels(monkeypatch):
    def fail(*_, **__):
        raise RuntimeError(
            "CUDA error: no kernel image is available for execution on the device\n"
            "CUDA kernel errors might be asynchronously reported at some other API call."
        )

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", fail)


def with_an_old_driver(monkeypatch):
    message = (
        "CUDA initialization: The NVIDIA driver on your system is too old (found version 11040). "
        "Please update your GPU driver."
    )
    monkeypatch.setattr(torch.cuda, "is_available", lambda: warnings.warn(message, stacklevel=1))


@pytest.fixture(autouse=True)
def undecided():
    choose_device.cache_clear()
    yield
    choose_device.cache_clear()


@pytest.mark.parametrize(
    ("card", "cause"), [(without_kernels, "no kernel image"), (with_an_old_driver, "too old")]
)
def test_a_card_that_fails_is_passed_over_unless_it_is_named(monkeypatch, caplog, card, cause):
    card(monkeypatch)
    assert choose_device("auto").type == choose_device("auto").type == "cpu"
    (line,) = caplog.messages
    assert cause in line and "\n" not in line
    with pytest.raises(NextwordError, match=f"'cuda'.*{cause}.*--device cpu"):
        choose_device("cuda")


def test_a_machine_with_no_card_hears_nothing_of_it(monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device("auto").type == "cpu"
    assert not caplog.messages


def test_a_card_that_is_not_there_is_refused():
    with pytest.raises(NextwordError, match="'cuda:99' cannot be used"):
        choose_device("cuda:99")
