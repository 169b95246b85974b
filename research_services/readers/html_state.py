"""Make a page's text say what its look says: what is struck out, ticked, typed in or counted."""

from selectolax.lexbor import LexborHTMLParser
from selectolax.lexbor import LexborNode as Node

from research_services.readers.numbering import Level, ListCount
from research_services.readers.stylesheets import StyleSheets

_STRUCK = "s, strike, del, [style*=line-through i], .line-through"
_TYPED = "input:is(:not([type]), [type=text], [type=number], [type=date], [type=email], [type=tel])"


def write_out_state(page: LexborHTMLParser) -> None:
    styles = StyleSheets(page)
    remove([*page.css(_STRUCK), *styles.struck()])
    for node in styles.hidden():
        node.attrs["hidden"] = ""
    for box in page.css(
        "input:is([type=checkbox], [type=radio]):not([role=button], [class*=toggle])"
    ):
        box.replace_with("☒ " if "checked" in box.attributes else "☐ ")
    for field in page.css(_TYPED):
        field.replace_with(f" {field.attributes.get('value') or ''} ")
    for menu in page.css("select:has([selected])"):
        menu.replace_with(f" {', '.join(option.text() for option in menu.css('[selected]'))} ")


def list_marks(items: Node) -> dict[int, str]:
    """The number of each item of an ordered list, by the item's `mem_id`."""
    level = Level(items.attributes.get("type") or "1", "%1.", _number(items, "start") or 1)
    counter = ListCount()
    return {
        item.mem_id: counter.next({0: level}, 0, _number(item, "value"))
        for item in items.iter()
        if item.tag == "li"
    }


def remove(nodes: list[Node]) -> None:
    # Inner elements go first, and once, so that none is touched after it is gone.
    for node in reversed({node.mem_id: node for node in nodes}.values()):
        if not node.css_first("main, h1, body") or node.tag in ("s", "strike", "del"):
            node.decompose()


def _number(node: Node, name: str) -> int | None:
    stated = node.attributes.get(name) or ""
    return int(stated) if stated.isdecimal() and len(stated) < 10 else None
