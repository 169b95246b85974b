"""Choose the reader for a file, and give every failure a reason."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from io import BufferedReader
from pathlib import Path
from types import ModuleType
from zipfile import BadZipFile, ZipFile

from research_core.errors import WrongCall
from research_core.pages import Section
from research_services.readers.parsed import (
    MAX_FILE_MB,
    ParsedFile,
    TooLarge,
    Unreadable,
    check_length,
    long_parts,
)

# Each is a module with `read(data: bytes) -> ParsedFile`, imported when first needed.
READERS = {
    ".pdf": "pdf",
    ".docx": "office.docx",
    ".odt": "office.odt",
    ".pptx": "office.pptx",
    ".xlsx": "office.xlsx",
    ".xls": "office.xls",
    ".ods": "office.ods",
    ".eml": "mail",
    ".json": "json_data",
    ".html": "html",
    ".htm": "html",
    ".md": "markdown",
    ".markdown": "markdown",
    ".txt": "text",
    ".text": "text",
    ".rst": "text",
    ".csv": "delimited",
    ".tsv": "delimited",
    **dict.fromkeys([".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp"], "ocr"),
}
SUFFIXES = tuple(READERS)
FORMAT_NAMES = (
    "PDF, DOCX, PPTX, Excel, ODT, ODS, HTML, Markdown, text, CSV, JSON, Parquet, EML or image"
)
LARGE_CSV_BYTES = 2**21  # more than a run could read whole
TOO_COMPLEX = "it needs too much memory to read; split it"


def read(data: bytes, name: str) -> ParsedFile:
    """The ending of `name` says which format it is. Raises `Unreadable` and nothing else."""
    with _reader(data, name) as reader:
        return _checked(reader.read(data))


def skim(data: bytes, name: str) -> ParsedFile:
    """Like `read`, but sections may come `rough` where that is much faster."""
    with _reader(data, name) as reader:
        return _checked(getattr(reader, "skim", reader.read)(data))


def lay_out(data: bytes, name: str, numbers: Sequence[int]) -> list[Section]:
    """These sections of a skimmed file, counted from 1, as `read` gives them."""
    with _reader(data, name) as reader:
        return list(reader.lay_out(data, numbers))


@contextmanager
def _reader(data: bytes, name: str) -> Iterator[ModuleType]:
    suffix = Path(name).suffix.lower()
    if suffix not in READERS:
        raise Unreadable(f"it is not named as a {FORMAT_NAMES} file")
    _check_size(len(data), MAX_FILE_MB)
    reader = import_module(f"research_services.readers.{READERS[suffix]}")
    try:
        yield reader
    except Unreadable:
        raise
    except WrongCall as error:
        raise Unreadable(str(error).rstrip(".")) from None
    except (MemoryError, RecursionError):
        raise TooLarge(TOO_COMPLEX) from None
    except Exception as error:  # parsers raise anything at all on a damaged file
        raise Unreadable(f"it is damaged, or not really a {suffix} file") from error


def _checked(parsed: ParsedFile) -> ParsedFile:
    check_length(sum(len(section.text) for section in parsed.sections))
    if not any(section.content for section in parsed.sections):
        raise Unreadable("it holds no text")
    return parsed


def is_large(path: Path) -> bool:
    """Whether it has a table that should not be held as rows."""
    with suppress(OSError, BadZipFile, NotImplementedError, ValueError):  # a reader says why
        if path.suffix.lower() != ".xlsx":
            return path.suffix.lower() in (".csv", ".tsv") and path.stat().st_size > LARGE_CSV_BYTES
        with ZipFile(path) as book:
            return bool(long_parts(book))
    return False


def contents(path: Path) -> bytes:
    with opened(path, MAX_FILE_MB) as file:
        return file.read()


@contextmanager
def opened(path: Path, most_mb: float) -> Iterator[BufferedReader]:
    if path.is_symlink() or not path.is_file():
        raise Unreadable("it was moved or replaced while the folder was being read")
    try:
        _check_size(path.stat().st_size, most_mb)
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise Unreadable(f"it cannot be opened ({error.strerror})") from None


def _check_size(size: int, most_mb: float) -> None:
    if size > most_mb * 2**20:
        raise TooLarge(f"it is larger than {most_mb:,} MB; split it")
    if not size:
        raise Unreadable("it is empty")
