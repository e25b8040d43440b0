"""The page's templates. Every value is escaped unless it is marked as our own HTML."""

from collections.abc import Callable
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, Undefined
from markupsafe import Markup

from nextword.report.descriptions import KINDS, name_wiki


def render(template: str, **values: Any) -> Markup:
    return Markup(_templates().get_template(template).render(values))


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("nextword.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    formats: dict[str, Callable[..., str]] = {
        "fixed": lambda value, digits=1: f"{value:,.{digits}f}",
        "percent": lambda value, digits=1: f"{value:.{digits}%}".replace("-", "−"),
        "brief": _brief,
        "duration": _duration,
    }
    templates.filters.update({name: _or_dash(show) for name, show in formats.items()})
    templates.filters.update(name_wiki=name_wiki, about=KINDS.__getitem__)
    return templates


def _or_dash(show: Callable[..., str]) -> Callable[..., str]:
    return lambda value, *more: (
        "–" if value is None or isinstance(value, Undefined) else show(value, *more)
    )


def _brief(value: float, unit: str = "") -> str:
    """Three digits and a prefix: `1.25 MB`."""
    value = float(f"{value:.3g}")
    power = sum(value >= 1000**n for n in range(1, 5))
    return (
        f"{value / 1000**power:.3g}\N{NARROW NO-BREAK SPACE}{' kMGT'[power].strip()}{unit}".strip()
    )


def _duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds < 120 else (60, "min") if seconds < 7200 else (3600, "h")
    return f"{seconds / scale:.1f}\N{NARROW NO-BREAK SPACE}{unit}"
