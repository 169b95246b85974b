import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from research_core.text.plain import plain_text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("two\r\n\tlines\u2028here ", "two lines here"),
        ("\x1b[31mred\x1b[0m", "red"),
        ("\x1b]0;title\x07", "]0;title"),
        ("report\u202efdp.exe", "reportfdp.exe"),
        ("half \ud83d pair", "half pair"),
        ("می\u200cخواهم, Hà Nội, 5 < 6", "می\u200cخواهم, Hà Nội, 5 < 6"),
    ],
)
def test_only_readable_text_is_left(text, shown):
    assert plain_text(text) == shown


@given(st.text(st.characters(categories=["Cc", "Cs", "Zl", "Zp", "Ll"])))
def test_no_control_character_or_line_break_survives(text):
    assert {unicodedata.category(c) for c in plain_text(text)} <= {"Ll", "Zs"}
