"""The source that a step runs, found by following its imports without running them."""

import ast
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from pathlib import Path

from nextword.pipeline.digests import digest

PACKAGE = Path(__file__).parents[2]
# A module that imports one of these reads files that lie beside it, such as templates.
_FILE_LOADERS = {"importlib.resources", "jinja2.PackageLoader"}


def reachable(start: Iterable[str], without: Collection[str] = ()) -> set[str]:
    """The modules and libraries that `start` may import, never passing through `without`."""
    found, waiting = set(), list(start)
    while waiting:
        name = waiting.pop()
        if not name.startswith("nextword"):
            found.add(name.partition(".")[0])
        elif name not in found and name not in without and _path(name).is_file():
            found.add(name)
            waiting += _imports(_path(name))
    return found


def source_digests(modules: Iterable[str]) -> dict[str, str]:
    """The digest of each file of ours among `modules`, by its path within the package."""
    paths = {path for name in modules if name.startswith("nextword") for path in _files(name)}
    names = sorted(path.relative_to(PACKAGE).as_posix() for path in paths)
    return {name: source_digest(name) for name in names}


def function_imports(module: str, function: str) -> list[str]:
    """The names that one function imports in its body."""
    named = {getattr(node, "name", None): node for node in _parse(_path(module)).body}
    return list(_imported_names(named[function]))


@cache
def source_digest(name: str) -> str:
    path = PACKAGE / name
    if not path.is_file():
        return "missing"
    return digest(syntax(_parse(path)) if path.suffix == ".py" else path.read_bytes())


def syntax(node: object) -> object:
    """A syntax tree as plain values, less docstrings, and the same on every Python.

    Fields that a later Python adds are empty in code that an earlier one can run.
    """
    if isinstance(node, ast.Constant):
        return ascii(node.value)  # `repr` depends on Python's version of Unicode
    if isinstance(node, list):
        return [syntax(item) for item in node if not _is_docstring(item)]
    if isinstance(node, ast.JoinedStr):  # some versions pad these with empty strings
        return {"f": [part for part in map(syntax, node.values) if part != "''"]}
    if isinstance(node, ast.AST):
        fields = {name: syntax(value) for name, value in ast.iter_fields(node)}
        return [type(node).__name__, {k: v for k, v in fields.items() if v not in (None, [])}]
    return node


@cache
def package_digest() -> str:
    """Changes with any byte of the package, and takes no parsing."""
    paths = (path for path in PACKAGE.rglob("*.*") if "__pycache__" not in path.parts)
    return digest({str(p.relative_to(PACKAGE)): p.read_bytes() for p in paths if p.is_file()})


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _path(module: str) -> Path:
    path = PACKAGE.parent.joinpath(*module.split("."))
    # The top package's own file is the Python API, which imports everything and shapes nothing.
    return path / "__init__.py" if path.is_dir() and path != PACKAGE else path.with_suffix(".py")


@cache
def _parse(path: Path) -> ast.Module:
    return ast.parse(path.read_bytes(), path)


def _files(module: str) -> list[Path]:
    path = _path(module)
    if _FILE_LOADERS.isdisjoint(_imports(path)):
        return [path]
    beside = (p for p in path.parent.rglob("[!.]*") if "__pycache__" not in p.parts)
    return [path, *(p for p in beside if p.is_file() and p.suffix != ".py")]


@cache
def _imports(path: Path) -> list[str]:
    return list(_imported_names(_parse(path)))


def _imported_names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module:
        yield node.module
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    elif not isinstance(node, ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from _imported_names(child)
