"""What is said in subtitles: SubRip, WebVTT, SubStation Alpha, TTML, SAMI or MicroDVD."""

import html
import re
from collections.abc import Iterator

from nextword.base.errors import NextwordError
from nextword.data.sources.documents import Passage
from nextword.data.sources.readers import OpenFile, read_whole

# How each format opens, by pysubs2's name for it.
OPENINGS = {
    "vtt": rb"\s*WEBVTT\b",
    "srt": rb"\s*(?:\d+\s+)?\d+:\d\d:\d\d[,.]\d+ *--> *\d",
    "ass": rb"\s*(?i:\[script info\])",
    "ttml": rb"\s*(?:<\?xml[^>]*>\s*)?<tt\s[^>]*/ttml",
    "sami": rb"\s*(?i:<sami>)",
    "microdvd": rb"\s*\{\d+\}\{\d+\}",
}
# Automatic captions time each word, which pysubs2 would take for the start of a cue.
_WORD_TIME = re.compile(r"<[\d:]+\.\d+>")
# Sounds, music and the names of speakers.
_UNSPOKEN = re.compile(r"\[[^\[\]]*\]|(?m:^[- ]*\([^()]*\))|[♪♫]")
_SPEAKER = re.compile(r"(?:[-–—] ?(?!\d)|>> ?)? *(?:[A-Z][A-Z .'0-9]{1,25}: +)?")
_ENDS_SENTENCE = re.compile(r"[.!?…。！？؟।][\"'”’»)」]*$")


def subtitles(file: OpenFile) -> Iterator[Passage]:
    """A sentence runs on across cues. Where there is no punctuation to tell, a cue is a line."""
    cues = _cues(file)
    punctuated = 10 * sum(bool(_ENDS_SENTENCE.search(cue[-1])) for cue in cues) >= len(cues)
    pieces: list[str] = []
    for cue in cues:
        for index, line in enumerate(cue):
            speaker = _SPEAKER.match(line)
            assert speaker, "the pattern matches the empty string"
            parted = speaker[0] or (index == 0 and not punctuated)
            pieces += "\n" if parted else " ", line[speaker.end() :]
    yield Passage(f"{''.join(pieces).strip()}\n".encode(), True)


def _cues(file: OpenFile) -> list[list[str]]:
    """The lines of each cue. One that stays on screen as captions scroll is given once."""
    import pysubs2

    content = read_whole(file)
    form = next((name for name, opening in OPENINGS.items() if re.match(opening, content)), "srt")
    text = _WORD_TIME.sub("", content.decode()).replace("\r\n", "\n").replace("\r", "\n")
    try:
        events = pysubs2.SSAFile.from_string(text, form, fps=25)
    except (pysubs2.Pysubs2Error, ValueError, LookupError, SyntaxError) as error:
        raise NextwordError(f"The subtitles '{file.path}' are damaged: {error}.") from None
    cues: list[list[str]] = []
    shown: list[str] = []
    for event in events.get_text_events():
        # After a blank line come WebVTT's notes, and the name of the next cue.
        said = _UNSPOKEN.sub("", html.unescape(event.plaintext.partition("\n\n")[0]))
        lines = [line.strip() for line in said.split("\n") if line.strip("-–— ")]
        scrolled = form == "vtt" and shown[-1:] == lines[:1]
        if lines[scrolled:]:
            cues.append(lines[scrolled:])
        shown = lines or shown
    return cues
