from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_core.errors import WrongCall
from research_services.environment import Environment
from research_services.readers.decoding import decode

SHORT = [
    "A=1",
    "café",
    "Price: £5",
    "It costs €5 – “cheap”.",
    "São Paulo is naïve",
    "20°C ± 2",
    "Größe;Länge\nMünchen;1,5\nKöln;1,1\n",
    "L'été à Besançon coûte très cher.",
    "¿Cuántos años tenía José?",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_short_western_text_comes_out_right(encoding):
    assert [decode(text.encode(encoding), "it") for text in SHORT] == SHORT


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Москва является столицей России и крупнейшим городом страны.", "cp1251"),
        ("東京は日本の首都であり、人口は約1400万人です。", "cp932"),
        ("北京是中华人民共和国的首都，人口约两千万。", "gbk"),
        ("東京", "utf-16"),
        ("Łódź jest dużym miastem w środkowej Polsce, położonym nad rzeką.", "cp1250"),
    ],
)
def test_other_scripts_are_detected(text, encoding):
    assert decode(text.encode(encoding), "it") == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\x1a\ufeff")))
def test_valid_utf8_is_never_misread(text):
    assert decode(text.encode(), "it") == text


def test_a_stray_byte_or_nul_does_not_spoil_utf8():
    text = "Zürich, Köln and São Paulo – three cities. " * 20
    assert decode(text.encode() + b"\xe2\x80", "it").startswith(text)
    assert decode(text.encode() + b"\xa3 5", "it").startswith(text)
    assert decode(f"{text}\0{text}".encode(), "it") == text * 2


def test_line_ends_become_newlines():
    assert decode(b"a\r\nb\rc\n", "it") == "a\nb\nc\n"


def test_binary_data_is_refused_by_name():
    with pytest.raises(WrongCall, match=r"logo\.txt is not text"):
        decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "logo.txt")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_dotenv_as_windows_saves_it(encoding):
    Path(".env").write_bytes("RESEARCH_DOCS=C:\\José\\notes\r\nA=1\r\n".encode(encoding))
    assert Environment.load().dotenv == {"RESEARCH_DOCS": "C:\\José\\notes", "A": "1"}
