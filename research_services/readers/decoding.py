"""Bytes to text, for every file that a user hands over."""

import codecs
from contextlib import suppress

from research_core.errors import WrongCall

_ASCII = bytes(range(128))


def decode(data: bytes, name: str, declared: str | None = None) -> str:
    """The text of a file, with `\\n` ending its lines."""
    text = (
        data.decode(encoding_of(data, declared), errors="replace").lstrip("\ufeff").rstrip("\0\x1a")
    )
    if text.count("\0") > 1 + len(text) // 1000:  # exports leave a stray one now and then
        raise WrongCall(f"{name} is not text; save it as UTF-8.")
    return text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(data: bytes, declared: str | None = None) -> str:
    """A detector only guesses, and wrongly on short files, so it is asked last."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-32" if data.startswith(codecs.BOM_UTF32_LE) else "utf-16"
    even, odd = data[::2].count(0), data[1::2].count(0)
    if abs(even - odd) > 1 + len(data) // 20:  # UTF-16 without its mark
        return "utf-16-be" if even > odd else "utf-16-le"
    valid = data.decode(errors="ignore").encode()
    if len(data) - len(valid) <= len(valid.translate(None, _ASCII)) // 10:
        # All of it, or all but a stray byte. Japanese mail uses only ASCII's bytes.
        return "iso-2022-jp" if declared == "iso-2022-jp" else "utf-8"
    with suppress(LookupError, ValueError):
        if declared and not codecs.lookup(declared).name.startswith(("utf", "ascii")):
            data.decode(declared)
            return "cp1252" if codecs.lookup(declared).name == "iso8859-1" else declared
    if len(set(data.translate(None, _ASCII))) <= 3:
        return "cp1252"  # a pound sign and a curly quote are too little to go on

    import chardet

    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())
    era = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(sample, encoding_era=era, prefer_superset=True)["encoding"] or "utf-8"
