"""Polite HTTP: a named client, few connections, and patience with a busy server."""

import fcntl
import hashlib
import logging
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from string import punctuation
from urllib.parse import quote, urlsplit

import requests
import urllib3

from nextword.base.errors import NextwordError

MAX_CONNECTIONS = 3
# Failures in a row before giving up; fewer on a server that has never answered.
_ATTEMPTS = 9
_ATTEMPTS_UNANSWERED = 3
_FIRST_WAIT = 0.5
_LONGEST_WAIT = 3600
_TIMEOUT = 60
_BUSY = {408, 429, 500, 502, 503, 504}
_MAX_LISTING = 32 * 2**20
_REQUIRE_A_CONTACT = (".wikimedia.org", ".wikipedia.org", ".wikidata.org")

log = logging.getLogger(__name__)


class NotFoundError(NextwordError):
    """The server has no such file."""


class TryAgainError(Exception):
    """A fault that may pass. `wait` is the time that the server asked for."""

    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


def user_agent(url: str) -> str:
    """Only the user can give a contact, so a host that requires one is not called without it."""
    contact = quote(" ".join(os.environ.get("NEXTWORD_CONTACT", "").split()), f" {punctuation}")
    host = urlsplit(url).hostname
    if not contact and f".{host}".endswith(_REQUIRE_A_CONTACT):
        raise NextwordError(
            f"{host} requires each client to give a contact: "
            "set NEXTWORD_CONTACT to your email address."
        )
    about = f"; contact: {contact}" if contact else ""
    return f"nextword/{version('nextword')} (builds text corpora{about})"


@contextmanager
def _connection_slot(url: str) -> Iterator[None]:
    """Wait for one of a host's slots. They are file locks, so that separate jobs share them."""
    host = hashlib.sha256(urlsplit(url).netloc.encode()).hexdigest()[:12]
    while True:
        for slot in range(MAX_CONNECTIONS):
            lock = Path(tempfile.gettempdir(), f"nextword-{os.getuid()}-{host}-{slot}.lock")
            handle = os.open(lock, os.O_CREAT | os.O_RDWR | os.O_NOFOLLOW, 0o600)
            try:
                try:
                    fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    continue
                yield
                return
            finally:
                os.close(handle)
        time.sleep(0.1)


def _check(response: requests.Response, url: str) -> None:
    status = response.status_code
    answer = f"the server answered {status} {response.reason}"
    if status in _BUSY:
        wait = 0.0
        with suppress(urllib3.exceptions.InvalidHeader):
            wait = urllib3.Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
        raise TryAgainError(answer, wait)
    if status in (404, 410):
        raise NotFoundError(f"There is nothing at {url}: check the address.")
    if status == 403:
        answer += ". It may want to know who is calling: check NEXTWORD_CONTACT"
    if status >= 400 and status != 416:
        raise NextwordError(f"{url} cannot be downloaded: {answer}.")


def get[T](
    url: str, read: Callable[[requests.Response], T], offset: Callable[[], int] = lambda: 0
) -> T:
    """Request `url` from byte `offset()` on, until `read` gets through a response.

    Waits double between attempts, and start afresh whenever `offset()` has reached a new high.
    """
    failures, furthest, answered = 0, offset(), False
    while True:
        headers = {"User-Agent": user_agent(url), "Accept-Encoding": "identity"}
        if start := offset():
            headers["Range"] = f"bytes={start}-"
        try:
            with (
                _connection_slot(url),
                requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT) as response,
            ):
                answered = True
                _check(response, url)
                return read(response)
        except TryAgainError as error:
            fault = error
        except requests.exceptions.SSLError as error:
            raise NextwordError(f"There is no secure connection to {url}: {error}") from None
        except (requests.RequestException, urllib3.exceptions.HTTPError):
            fault = TryAgainError("the connection broke" if answered else "it cannot be reached")
        failures = 1 if offset() > furthest else failures + 1
        furthest = max(furthest, offset())
        wait = max(fault.wait, _FIRST_WAIT * 2 ** (failures - 1))
        if failures >= (_ATTEMPTS if answered else _ATTEMPTS_UNANSWERED) or wait > _LONGEST_WAIT:
            raise NextwordError(
                f"{url} cannot be downloaded: {fault}. Run again later; what has arrived is kept."
            )
        log.warning("%s: %s. Trying again in %.2g s.", url, fault, wait)
        time.sleep(wait)


def get_text(url: str) -> str:
    """A listing or a status file."""

    def read(response: requests.Response) -> str:
        content = bytearray()
        for block in response.iter_content(1 << 16):
            content += block
            if len(content) > _MAX_LISTING:
                raise NextwordError(f"{url} is too large for a listing: check the address.")
        return content.decode(errors="replace")

    return get(url, read)
