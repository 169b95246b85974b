"""An equation on one line, in which 10³ cannot be read as 103."""

from selectolax.lexbor import LexborNode as Node

_MATHML_FORMS = {
    ("msup", 2): "{}^{}",
    ("msub", 2): "{}_{}",
    ("msubsup", 3): "{}_{}^{}",
    ("mfrac", 2): "{}/{}",
    ("mroot", 2): "{1}√{0}",
}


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
