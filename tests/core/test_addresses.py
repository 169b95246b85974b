import pytest

from research_core.text.addresses import addresses_in

A = "https://a.example/x"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (f"Summarise {A}.", [A]),
        (f"What does {A}?id=1&b=2 say?", [f"{A}?id=1&b=2"]),
        (f"(see {A}_(novel)), and <{A}#top>", [f"{A}_(novel)", A]),
        (f"[{A}]({A}/2) or '{A}'", [A, f"{A}/2"]),
        (f"总结{A}，谢谢", [A]),
        ("Read www.a.example/x!", ["https://www.a.example/x"]),
        ("Is https:// safe? Ask me@www.a.example about notes.md or a.example.", []),
    ],
)
def test_addresses_are_found_as_people_type_them(text, found):
    assert addresses_in(text) == found
