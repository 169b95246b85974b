"""Markdown. Text stays as it was typed, without link targets and what is struck out."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from research_core.pages import Content, Heading, Table
from research_core.pages.markup import parse
from research_core.pages.tables import write_row
from research_services.readers.decoding import decode
from research_services.readers.equations import set_off
from research_services.readers.parsed import Link, ParsedFile, check_length

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# YAML or TOML. Only two plain fields are wanted, and a slip elsewhere must not cost the file.
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+) *\n(?=[\w#])(.{0,10000}?)\n\1 *(\n|\Z)", re.DOTALL)
_REWRITTEN = ("link", "image", "s", "html_inline")
_STRUCK = re.compile(r"<(s|del|strike)\b[^<>]*>[^<]*</\1>|<!--[^<]*-->")
_OFF_THE_LINE = re.compile(r"<(sup|sub)>([^<]*)</\1>")
_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|font|img|br|sub|kbd|code|mark|ins)\b[^>]*>")
_FIELD = re.compile(r"^(\w+) *[:=](.*)", re.MULTILINE)


def read(data: bytes) -> ParsedFile:
    text = decode(data, "it")
    check_length(len(text))
    fields = {}
    if front := _FRONT_MATTER.match(text):
        fields = {name.lower(): value.strip(" \"'") for name, value in _FIELD.findall(front[2])}
        text = text[front.end() :] if fields else text
    return ParsedFile.outlined(_content(text), fields.get("title", ""), fields.get("date", ""))


def _content(text: str) -> Iterator[Content | Link]:
    lines = text.split("\n")
    for node in SyntaxTreeNode(_PARSER.parse(text)).children:
        if node.type == "heading":
            yield Heading(int(node.tag[1]), _words(node))
        elif node.type == "table":
            rows = [row.children for group in node.children for row in group.children]
            yield Table.of([[_words(cell) for cell in row] for row in rows], 1)
        elif node.type == "html_block":
            from research_services.readers.html import content_of

            yield from content_of(node.content)
        elif any(inner.type in _REWRITTEN for inner in node.walk()):
            yield from parse(_block(node))
        elif node.map and node.type != "hr":
            yield from parse("\n".join(lines[slice(*node.map)]))


def _block(node: SyntaxTreeNode) -> str:
    if node.type in ("bullet_list", "ordered_list"):
        items = enumerate(node.children, int(node.attrs.get("start", 1)))
        is_ordered = node.type == "ordered_list"
        return "\n".join(f"{f'{n}.' if is_ordered else '-'} {_block(item)}" for n, item in items)
    if node.type == "tr":
        return write_row(map(_words, node.children))
    if node.type in ("paragraph", "heading") or not node.children:
        return _words(node)
    return "\n".join(map(_block, node.children))


def _words(node: SyntaxTreeNode) -> str:
    live = _STRUCK.sub("", _inline(node))
    return _TAG.sub(" ", _OFF_THE_LINE.sub(_set_off, live)).strip()


def _set_off(tagged: re.Match[str]) -> str:
    before = tagged.string[tagged.start() - 1 : tagged.start()]
    return set_off(tagged[2], before, is_raised=tagged[1] == "sup")


def _inline(node: SyntaxTreeNode) -> str:
    if node.type in ("s", "image"):
        return ""
    if node.type.endswith("break"):
        return "\n"
    text = "".join(map(_inline, node.children)) if node.children or node.is_nested else node.content
    is_marked = node.type in ("em", "strong", "code_inline")
    return f"{node.markup}{text}{node.markup}" if is_marked else text
