"""`facts`: from a wiki's dumps to a table of what their infoboxes say."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nextword.data.graph.writing import refuse_unwritable, write_table
from nextword.data.wiki.facts.infoboxes import Fact, Infoboxes
from nextword.data.wiki.settings import Settings
from nextword.data.wiki.tally import write_summary
from nextword.store.replace import replacing_file
from nextword.store.runtime import Runtime


def write_facts(
    dumps: Sequence[Path], out: Path, settings: Settings, runtime: Runtime
) -> dict[str, Any]:
    """Write the facts of `dumps`, files or folders, to `out`. Returns their counts."""
    infoboxes = Infoboxes(dumps, settings, runtime.threads)
    with replacing_file(out, infoboxes.dumps) as scratch:
        refuse_unwritable((), Fact._fields, out)
        write_table(map(Fact._asdict, infoboxes), Fact._fields, scratch, "Facts")
    summary = infoboxes.summary()
    if out.is_file():
        write_summary(out, summary)
    return summary
