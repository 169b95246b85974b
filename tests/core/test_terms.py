from concurrent.futures import ThreadPoolExecutor

import pytest

from research_core.text.ranking import relevance
from research_core.text.terms import fold, is_foreign, names, terms, words


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Zürich", "ZURICH"),
        ("Łódź", "lodz"),
        ("Straße", "strasse"),
        ("Αθήνα", "ΑΘΗΝΑ"),
        ("ﬁnancial", "financial"),
        ("the running dogs", "dog runs"),
        ("Who wrote it?", "written"),
        ("Newton’s", "Newton"),
        ("1,200,000", "1200000"),
        ("the U.S. economy", "US economy"),
        ("كَتَبَ", "كتب"),
    ],
)
def test_spellings_of_one_word_give_the_same_terms(one, other):
    assert sorted(terms(one)) == sorted(terms(other)) != []


def test_folding_keeps_everything_but_case_and_accents():
    assert fold("The Cafés, 한국!") == "the cafes, 한국!"


def test_vowel_signs_stay_inside_their_word():
    assert words("भारत की राजधानी") == ["भारत", "की", "राजधानी"]


@pytest.mark.parametrize(
    ("query", "match", "other"),
    [
        ("東京の人口", "東京都の人口は約1400万人です。", "大阪は商業の街です。"),
        ("เมืองหลวง", "กรุงเทพเป็นเมืองหลวงของไทย", "ฉันชอบกินข้าว"),
        ("서울 인구", "서울의 인구는 많다", "부산은 항구다"),
        ("iPhone", "新しいiPhoneが出た", "新しい本が出た"),
    ],
)
def test_scripts_without_spaces_are_searchable(query, match, other):
    found, missed = relevance(query, [match, other])
    assert found > missed == 0


def test_threads_get_the_same_stems():
    texts = [" ".join(f"walk{a}{b}ings" for b in "bcdfg" * 20) for a in "aeiou"] * 8
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(terms, texts))
    assert results == [terms(text) for text in texts]
    assert not any(term.endswith("ings") for result in results for term in result)


def test_a_rare_term_outweighs_a_common_one():
    rare, common, *_ = relevance("red kite", ["a kite", "a red", "red car", "red door"])
    assert rare > common > 0


def test_a_short_text_outranks_a_long_one_with_the_same_match():
    short, long = relevance("kite", ["kite", "kite among gulls, terns, crows and owls"])
    assert short > long > 0


def test_nothing_to_compare_scores_zero():
    assert relevance("the", ["the", ""]) == [0, 0]
    assert relevance("kite", [""]) == [0]
    assert relevance("kite", []) == []


def test_names_are_the_capitalised_words_after_the_first():
    assert names("Name the mayor of New York") == {"new", "york"}


@pytest.mark.parametrize(
    ("text", "foreign"),
    [
        ("Москва является столицей России.", True),
        ("Die Stadt liegt an der Elbe und hat heute mehr Einwohner als je zuvor.", True),
        ("The town lies on the river and has more people today than ever before.", False),
        (
            "| Town | River |\n| Ely | Ouse |\n| York | Ouse |\n| Bath | Avon |\n| Ayr | Ayr |",
            False,
        ),
    ],
)
def test_another_language_is_noticed(text, foreign):
    assert is_foreign(text, "largest harbour") is foreign
