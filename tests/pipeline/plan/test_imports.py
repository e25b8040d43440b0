"""Code is hashed by what it does."""

import ast

import pytest

from nextword.pipeline.digests import digest
from nextword.pipeline.plan.imports import syntax

# Its tree differs between Pythons: type parameters, f-strings, and which characters are printable.
SOURCE = """
class Model(Base, frozen=True):
    order: int = 3

def show(x, /, *rest, width=8, flag=None, **named):
    label = f"{x!r:>{width}} {x=} {x:{width}.2f}" "and" f"{''}" f"{x:}"
    return {**named, "\\U0001fae8\\U00002ffc": (label, 1.0, 1, True, b"x", ..., lambda: rest[1:])}
"""


def hashed(source):
    return digest(syntax(ast.parse(source)))


def test_the_digest_is_the_same_on_every_python():
    """Taken on 3.11, 3.12, 3.13 and 3.14."""
    assert hashed(SOURCE) == "4f0ab91b5bcf"


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("order: int = 3", "# why\n    order: int = (\n3)  # type: ignore", True),
        ("\nclass", '"""A module."""\nclass', True),
        ("    label =", '    """A function."""\n\n    label =', True),
        ('"and"', "'a' 'nd'", True),
        ("= 3", "= 4", False),
        ("= 3", "= '3'", False),
        ("1.0, 1,", "1, 1,", False),
        ("flag=None", "flag", False),
        ("[1:]", "[:1]", False),
        ("{x!r:", "{x!s:", False),
        ("{''}", "{' '}", False),
    ],
)
def test_only_a_change_of_meaning_changes_it(old, new, same):
    assert old in SOURCE
    assert (hashed(SOURCE.replace(old, new)) == hashed(SOURCE)) == same
