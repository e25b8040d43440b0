import pytest


@pytest.fixture
def trainable(kind, request):
    """Skips a test of a `kind` that this Python cannot train."""
    if kind == "skipgram":
        request.getfixturevalue("gensim")
