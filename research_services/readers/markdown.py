"""Markdown. Paragraphs stay as they were typed, so a quote can be found in the file."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from research_core.pages import Content, Heading, Table
from research_core.pages.markup import parse
from research_services.readers.decoding import decode
from research_services.readers.parsed import Link, ParsedFile, check_length

_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
# YAML or TOML. Only two plain fields are wanted, and a slip elsewhere must not cost the file.
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+) *\n(?=[\w#])(.{0,10000}?)\n\1 *(\n|\Z)", re.DOTALL)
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
            yield Heading(int(node.tag[1]), node.children[0].content)
        elif node.type == "table":
            rows = [row.children for group in node.children for row in group.children]
            yield Table.of([[cell.children[0].content for cell in row] for row in rows], 1)
        elif node.type == "html_block":
            from research_services.readers.html import content_of

            yield from content_of(node.content)
        elif node.map and node.type != "hr":
            yield from parse("\n".join(lines[slice(*node.map)]))
