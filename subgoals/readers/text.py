"""Text files, line by line."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

Source = str | os.PathLike[str]


@contextmanager
def opened(path: Source, megabytes: int) -> Iterator[Iterator[str]]:
    """The lines of a UTF-8 file. A ``ValueError`` raised while it is open gains the file's name."""
    try:
        if os.path.getsize(path) > megabytes * 10**6:
            raise ValueError(f"the file is over the limit of {megabytes:,} MB")
        with open(path, encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        raise ValueError(f"{path}: this is not UTF-8 text; save it as UTF-8") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def quoted(value: object) -> str:
    """A value as a message shows it: on one line, and not too long."""
    text = repr(value)
    return text if len(text) <= 120 else f"{text[:120]}..."
