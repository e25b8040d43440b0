"""The logger plugin. It changes what the terminal shows, and leaves Snakemake's log file alone."""

import logging
import re
import sys
from functools import cached_property
from typing import TYPE_CHECKING, Any

from snakemake.logging import ColorizingTextHandler
from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

if TYPE_CHECKING:
    from nextword.pipeline.run.display.screen import Screen

_BOOKKEEPING = re.compile(
    r"Using (workflow specific profile|shell)|Assuming unrestricted|Building DAG|Select jobs"
    r"|Job rate limit|Job failed, going on|Exiting because a job|Complete log|Elapsed time"
    # A step of ours that fails has said why in its log, which the run ends with.
    r"|RuleException:\nCalledProcessError(?s:.*) -m nextword step "
)
_SHOWN_OTHERWISE = (LogEvent.JOB_STARTED, LogEvent.PROGRESS, LogEvent.RESOURCES_INFO)


class LogHandler(LogHandlerBase):
    """Snakemake gives it the filter and the formatter that `--quiet` and the like ask for."""

    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        self._screen: Screen | None = None

    def emit(self, record: Any) -> None:
        asked, event = self.common_settings, getattr(record, "event", None)
        if asked.dryrun:
            self._snakemakes_own.emit(record)
        elif event == LogEvent.RUN_INFO and hasattr(record, "stats"):
            from nextword.pipeline.run.display.screen import Screen

            self._screen = Screen(record.stats, live=not (asked.verbose or asked.nocolor))
            self._show(record, asked.verbose)
        elif self._screen and event == LogEvent.JOB_INFO:
            self._screen.start(record)
            self._show(record, asked.verbose)
        elif self._screen and event == LogEvent.JOB_FINISHED:
            self._screen.finish(record.job_id, failed=False)
        elif self._screen and event == LogEvent.JOB_ERROR:
            self._screen.finish(record.jobid, failed=True)
            ours = " -m nextword step " in (record.shellcmd or "")
            self._show(record, asked.verbose or asked.show_failed_logs or not ours)
        elif event == LogEvent.SHELLCMD:
            self._show(record, bool(getattr(record, "shellcmd", None)))
        else:
            routine = event in _SHOWN_OTHERWISE or _BOOKKEEPING.match(record.msg)
            self._show(record, asked.verbose or not routine)

    def close(self) -> None:
        if self._screen:
            self._screen.close()
        super().close()

    def _show(self, record: logging.LogRecord, wanted: bool) -> None:
        if wanted and self._screen:
            self._screen.say(self.format(record))
        elif wanted:
            self._snakemakes_own.emit(record)

    @cached_property
    def _snakemakes_own(self) -> logging.Handler:
        stream = sys.stdout if self.common_settings.stdout else sys.stderr
        handler: logging.Handler = ColorizingTextHandler(
            self.common_settings.nocolor, stream, self.formatter
        )
        return handler
