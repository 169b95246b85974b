"""What a real Markdown parser makes of outside text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from research_core.answer.markdown_text import escape, escape_start
from research_core.text.plain import plain_text
from tests.answers import MARKUP, saying_everywhere

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_~[]()<>!#&;:|-+=.@ a1é", "](", "]:", "<a>", "&lt;", "www.", "x://", "1.", "```"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join).map(plain_text).filter(bool)


def tokens(markdown):
    return [t for block in PARSER.parse(markdown) for t in (block, *(block.children or ()))]


def structure(markdown):
    """Blocks, links, images and HTML. Emphasis aside, that is all that is not text."""
    inline = ("text", "code_inline", "strong", "em")
    return [token.type for token in tokens(markdown) if not token.type.startswith(inline)]


@pytest.mark.parametrize(
    "text",
    [
        "AT&T's R&D rose ~5% (to $3.1bn) [sic], so x < 5 > y!",
        "-4.3% in C:\\Users, for max_cost and C#",
        "1.5 million people | 2024",
        "#1 in Hà Nội and 東京",
    ],
)
def test_ordinary_text_stays_verbatim(text):
    assert escape_start(escape(text)) == text


@settings(max_examples=600)
@given(TEXTS)
def test_escaped_text_reads_back_as_the_same_text(text):
    opening, line, _ = PARSER.parse(escape_start(escape(text)))
    assert opening.type == "paragraph_open"
    assert {token.type for token in line.children} <= {"text", "code_inline"}
    assert "".join(token.content for token in line.children) == text


@pytest.mark.parametrize("text", MARKUP)
def test_markup_in_any_field_changes_nothing_but_text(text):
    markdown = saying_everywhere(text)["answer"]
    assert structure(markdown) == structure(saying_everywhere("plain")["answer"])
    assert all(line.isprintable() for line in markdown.split("\n"))
    # A viewer that links bare addresses finds none outside a code span.
    assert not [t for t in tokens(markdown) if t.type == "text" and "planted.example" in t.content]


@given(TEXTS)
def test_no_text_makes_a_link_an_image_or_html(text):
    kinds = set(structure(saying_everywhere(text)["answer"]))
    assert kinds <= set(structure(saying_everywhere("plain")["answer"]))
