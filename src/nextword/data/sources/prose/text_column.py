"""The column `text` of a table. A row is a document."""

import io
from collections.abc import Iterator
from itertools import chain, islice

from nextword.base.errors import NextwordError
from nextword.data.sources.documents import Passage
from nextword.data.sources.prose.web_page import without_markup
from nextword.data.sources.readers import OpenFile, UnreadableError, document, read_whole
from nextword.data.sources.tables.columns import read_column
from nextword.data.sources.tables.reader import table_in


def text_column(file: OpenFile) -> Iterator[Passage]:
    # Workbooks and Parquet files are read from their ends.
    must_hold = file.form and not file.stream.seekable()
    stream = io.BytesIO(read_whole(file)) if must_hold else file.stream
    try:
        cells = read_column(table_in(stream, file.form, file.path, 1), "text")
        first = list(islice(cells, 1))
    except NextwordError as error:
        what = "a table without a readable column 'text'"
        raise UnreadableError(file.path, what, str(error)) from None
    for text in filter(None, chain(first, cells)):
        yield document(text if file.options.tokenized else without_markup(text))
