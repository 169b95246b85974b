"""An equation on one line, in which 10³ cannot be read as 103."""

import re

from selectolax.lexbor import LexborNode as Node

_MATHML_FORMS = {
    ("msup", 2): "{}^{}",
    ("msub", 2): "{}_{}",
    ("msubsup", 3): "{}_{}^{}",
    ("mfrac", 2): "{}/{}",
    ("mroot", 2): "{1}√{0}",
}


def set_off(text: str, before: str, *, is_raised: bool) -> str:
    """Raised or lowered text, marked so that it cannot join the figure `before` it."""
    bare, follows_figure = text.strip(), before[-1:].isdigit()
    if not is_raised:
        return f"_{bare}" if follows_figure and bare[:1].isdigit() else text
    is_number = re.fullmatch(r"[-−–+]?\d+", bare)
    may_join = follows_figure and re.match(r"[-−–+]?\d|[a-z]\Z(?<![eoa])", bare)  # not "1st", "2e"
    if not (is_number or may_join):
        return text
    return f"^{grouped(bare.replace('–', '-').removeprefix('+'))}{' ' * text.endswith(' ')}"


def mathml(node: Node) -> str:
    inner = [each for each in node.iter() if not (each.tag or "").startswith("annotation")]
    if not inner:
        return node.text().strip()
    parts = list(map(mathml, inner))
    if form := _MATHML_FORMS.get((node.tag or "", len(parts))):
        return form.format(*map(grouped, parts))
    return f"√{grouped(''.join(parts))}" if node.tag == "msqrt" else "".join(parts)


def grouped(text: str) -> str:
    is_whole = text.lstrip("-−").replace(".", "").isalnum() or text[:1] + text[-1:] in ("", "()")
    return text if is_whole else f"({text})"
