"""The source that a step runs, found by following its imports without running them."""

import ast
import hashlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[2]
# A module that holds one of these reads files that lie beside it, such as templates.
_READS_FILES = ("__file__", "importlib.resources", "PackageLoader")


@dataclass(frozen=True)
class Code:
    """Our modules, and the top-level names of the libraries that they import."""

    modules: frozenset[str]
    libraries: frozenset[str]

    def __or__(self, other: "Code") -> "Code":
        return Code(self.modules | other.modules, self.libraries | other.libraries)

    def digests(self) -> dict[str, str]:
        """The digest of each file, by its path within the package."""
        paths = {path for module in self.modules for path in _files(module)}
        names = sorted(path.relative_to(PACKAGE).as_posix() for path in paths)
        return {name: source_digest(name) for name in names}


def reachable(start: Iterable[str], without: Collection[str] = ()) -> Code:
    """Whatever `start` may import, inside functions too, never passing through `without`."""
    modules, libraries, waiting = set(), set(), list(start)
    while waiting:
        name = waiting.pop()
        if not name.startswith("nextword"):
            libraries.add(name.partition(".")[0])
        elif name not in modules and name not in without and _path(name).is_file():
            modules.add(name)
            waiting += _imports(_tree(name))
    return Code(frozenset(modules), frozenset(libraries))


def function_imports(module: str, function: str) -> list[str]:
    """The names that one function imports in its body."""
    (found,) = (
        node
        for node in _tree(module).body
        if isinstance(node, ast.FunctionDef) and node.name == function
    )
    return list(_imports(found))


def strings_beside(module: str, attribute: str) -> set[str]:
    """Every string that `module` spells out, if it uses `attribute` of any object."""
    nodes = list(ast.walk(_tree(module)))
    if not any(isinstance(node, ast.Attribute) and node.attr == attribute for node in nodes):
        return set()
    return {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}


@cache
def source_digest(name: str) -> str:
    path = PACKAGE / name
    return hashlib.sha256(path.read_bytes()).hexdigest()[:12] if path.is_file() else "missing"


def _path(module: str) -> Path:
    path = PACKAGE.parent.joinpath(*module.split("."))
    # The top package's own file is the Python API, which imports everything and shapes nothing.
    return path / "__init__.py" if path.is_dir() and path != PACKAGE else path.with_suffix(".py")


@cache
def _tree(module: str) -> ast.Module:
    return ast.parse(_path(module).read_bytes(), _path(module))


@cache
def _files(module: str) -> list[Path]:
    path = _path(module)
    if not any(word in path.read_text(encoding="utf-8") for word in _READS_FILES):
        return [path]
    beside = (p for p in path.parent.rglob("[!.]*") if "__pycache__" not in p.parts)
    return [path, *(p for p in beside if p.is_file() and p.suffix != ".py")]


@cache
def _imports(node: ast.AST) -> tuple[str, ...]:
    return tuple(_imported_names(node))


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
