"""Remove what surrounds a web page's content: menus, banners, footers and hidden elements."""

from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser
from selectolax.lexbor import LexborNode as Node

from research_services.readers.html_state import remove

_ROLES = ("navigation", "banner", "contentinfo", "search", "menu", "menubar", "dialog")
_NAMES = (
    *("nav", "navbar", "breadcrumb", "breadcrumbs", "toc", "table-of-contents", "sr-only"),
    *("cookie-banner", "cookie-notice", "noprint", "headerlink", "navbox", "catlinks"),
    *("printfooter", "mw-editsection", "mw-jump", "mw-jump-link", "mw-cite-backlink"),
)
# Formulas are often hidden behind a picture of themselves.
HIDDEN = "[hidden], :is([style*='display:none' i], [style*='display: none' i]):not(:has(math))"
_SURROUNDINGS = ", ".join(
    [
        "nav, dialog, a[class*=skip], main > header:has(h1) > div:has(ul)",
        ":is(header, footer, div#footer, div.footer):not(main *, article *, section *, table *)",
        HIDDEN,
        *(f"[role={role}]" for role in _ROLES),
        *(f".{name}, #{name}" for name in _NAMES),
    ]
)
# These can as well be content, such as a restaurant's menu.
_SUSPECTS = "aside, .menu, #menu, .sidebar, #sidebar, .navigation, #navigation"


def remove_menus(page: LexborHTMLParser) -> None:
    page.strip_tags(["script", "style"])
    size = _size(page.body) if page.body else 0
    # A name such as "noprint" may also stand on the wrapper of the whole page.
    named = page.css(_SURROUNDINGS)
    remove([node for node in named if _size(node) < size / 2 or _is_links(node)])
    remove([node for node in page.css(_SUSPECTS) if _is_links(node)])
    if page.css_first("h1, h2, p"):
        remove(list(_links_ahead_of_content(page)))


def _links_ahead_of_content(page: LexborHTMLParser) -> Iterator[Node]:
    for node in page.css("h1, h2, p, ul, div, td"):
        if node.tag in ("h1", "h2", "p"):
            return
        if _is_links(node) and not node.css_first("h2, p"):
            yield node


def _is_links(node: Node) -> bool:
    links = node.css("a")
    return len(links) > 1 and sum(map(_size, links)) > 0.7 * _size(node)


def _size(node: Node) -> int:
    return len(node.text(strip=True))
