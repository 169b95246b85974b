import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from research_core.text.sentences import LONGEST_SENTENCE, cut, sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Lee met Mrs. Roy in St. Louis.", "They talked."],
        ["The U.S. Navy grew 3.5% in 2020.", "It shrank later."],
        ["She moved to the U.S.", "The move was hard."],
        ["J. R. R. Tolkien and J. A. Smith wrote.", "Nobody read it."],
        ["George W. Bush spoke on Dec. 10 about No. 5.", "2001 was over."],
        ["Acme Inc. (Ohio) sells tools, e.g. Hammers.", "Really?", "Yes!"],
        ['He said "Stop."', "She did.[1][2]", "Then it rained."],
        ["Он пришёл.", "¿Qué pasó?", "Nada."],
        ["It consumes approx. 4 kg a day.", "It ended.", "40 people came."],
        ["Max. 5 people pay $9 incl. VAT and excl. tips.", "It cost 5 mil. dollars."],
        ["В 2020 г. выручка составила 5 млн. руб. за год.", "Он пришёл."],
        ["Its non-U.S. Subsidiaries have non-U.K. plans.", "They differ."],
        ["1. Open the lid.", "Pour."],
        ["東京は首都です。", "「人口は？」", "多い！"],
        ["यह घर है।", "वह बड़ा है।"],
    ],
)
def test_sentences_end_where_a_reader_ends_them(expected):
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("de", ["Am 3. Oktober flossen ca. 40 Mio. Euro bzw. Dollar.", "Das war 1990.", "Gut."]),
        ("de", ["Im 19. Jahrhundert gewann der 1. FC nie.", "Siehe Seite 12.", "Dann Abs. 3."]),
        ("zh", ["他生于北京。", "1990年他见了约翰·F. 肯尼迪。", "iPhone 很贵！", "3个人来了。"]),
        ("fr", ["Le Dr. Lee vit à St. Louis.", "Il y est né."]),
        ("es", ["El Sr. García vive en EE. UU. desde 1990.", "Véase la pág. 3."]),
        ("ru", ["А. С. Пушкин жил на ул. Ленина.", "Он пришёл."]),
    ],
)
def test_abbreviations_and_ordinals_follow_the_language(language, expected):
    assert sentences(" ".join(expected), language) == expected


def test_full_width_stops_need_no_space():
    assert sentences("北京很大。上海也大。") == ["北京很大。", "上海也大。"]


@pytest.mark.parametrize("number", ["1,234,567.89", "1 234 567", "$ 1,452.4", "-12.5"])
@pytest.mark.parametrize("filler", ["word ", "字"])
def test_a_cut_never_falls_inside_a_number(number, filler):
    for padding in range(40):
        pieces = cut(f"{'x' * padding}{filler * 8}{number}{filler * 20}".strip(), 50)
        assert any(number in piece for piece in pieces), pieces


def test_a_long_row_is_cut_between_cells():
    assert cut("| one two | three four | five six |", 28)[0] == "| one two | three four |"


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text(alphabet='aA1 .,。\n"[]|', max_size=40), st.integers(1, 100))
def test_nothing_is_lost_or_changed(piece, repeats):
    text = piece * repeats
    found = sentences(text)
    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(0 < len(line) <= LONGEST_SENTENCE for line in found)
    assert all(line in " ".join(text.split()) for line in found)
