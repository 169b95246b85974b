"""Bytes to text, for every file that a user hands over."""

import codecs

from research_core.errors import WrongCall

_ASCII = bytes(range(128))


def decode(data: bytes, name: str) -> str:
    """The text of a file, with `\\n` ending its lines."""
    text = data.decode(encoding_of(data), errors="replace").lstrip("\ufeff").rstrip("\0\x1a")
    if text.count("\0") > 1 + len(text) // 1000:  # exports leave a stray one now and then
        raise WrongCall(f"{name} is not text; save it as UTF-8.")
    return text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(data: bytes) -> str:
    """A detector only guesses, and wrongly on short files, so it is asked last."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-32" if data.startswith(codecs.BOM_UTF32_LE) else "utf-16"
    even, odd = data[::2].count(0), data[1::2].count(0)
    if abs(even - odd) > 1 + len(data) // 20:  # UTF-16 without its mark
        return "utf-16-be" if even > odd else "utf-16-le"
    valid = data.decode(errors="ignore").encode()
    if len(data) - len(valid) <= len(valid.translate(None, _ASCII)) // 10:
        return "utf-8"  # all of it, or all but a stray byte
    if len(set(data.translate(None, _ASCII))) <= 3:
        return "cp1252"  # a pound sign and a curly quote are too little to go on

    import chardet

    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())
    era = chardet.EncodingEra.MODERN_WEB
    return chardet.detect(sample, encoding_era=era, prefer_superset=True)["encoding"] or "utf-8"
