"""What the characters of the Symbol and Wingdings fonts look like."""

_SYMBOL = dict(zip("\xb1\xb4\xa3\xb3\xb0\x2d\xbb\xb7mDW", "±×≤≥°−≈•μΔΩ", strict=True))
_WINGDINGS = (
    dict.fromkeys("\xfe\xfd\x78\x52\x53\x54", "☒")
    | dict.fromkeys("\xa8\x6f\x71\xa3", "☐")
    | dict.fromkeys("\xa7\xd8\x76", "•")
    | {"\xfc": "✓", "\xfb": "✗"}
)


def symbol(font: str, code: int) -> str:
    """Empty if unknown. Programs store them from U+F000 on."""
    return (_SYMBOL if "symbol" in font.lower() else _WINGDINGS).get(chr(code % 256), "")
