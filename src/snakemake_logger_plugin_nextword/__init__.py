"""`snakemake --logger nextword`. Snakemake finds a plugin by the name of its package."""

from nextword.pipeline.run.display.handler import LogHandler

__all__ = ["LogHandler"]
