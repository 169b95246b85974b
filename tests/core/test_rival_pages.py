"""One long web page must not keep the others out of a read."""

from research_core.pages import Page
from research_core.passages.excerpts import best_sections

FACT = "After some years in timber, Ida Brenn founded Orsk Works with a loan."


def long_page(name, sentence):
    filler = [f"In week {week} the {name} market sold wool and rope." for week in range(160)]
    text = " ".join([*filler[:80], sentence, *filler[80:]])
    return Page(address=f"https://{name}.example", title="Orsk Works", text=text)


def first_read(pages):
    return best_sections("Who founded Orsk Works?", 4000, unranked=pages)[0]


def test_the_best_lines_of_every_long_page_are_in_the_first_read():
    rivals = [long_page(name, f"Orsk Works was founded near {name}.") for name in "abcd"]
    read = first_read([*rivals, long_page("e", FACT)])
    assert FACT in [line["text"] for passage in read for line in passage["lines"]]
    assert all(passage["is_part"] for passage in read)


def test_a_long_page_without_rivals_is_read_whole():
    assert sum(len(passage["lines"]) for passage in first_read([long_page("e", FACT)])) == 161


def test_the_second_read_has_lines_that_the_first_had_no_room_for():
    text = " ".join(f"In week {week} Orsk Works sold wool and rope." for week in range(400))
    pages = [Page(address=f"https://{name}.example", title=name, text=text) for name in "ab"]
    first, second = (
        {line["text"] for passage in read for line in passage["lines"]}
        for read in best_sections("What did Orsk Works sell?", 4000, unranked=pages)
    )
    assert len(second - first) > len(first) / 2


def test_there_is_no_second_read_once_every_matching_line_was_shown():
    pages = [long_page(name, FACT) for name in "ab"]
    assert len(best_sections("Ida Brenn", 4000, unranked=pages)) == 1


def test_the_page_about_the_subject_gets_more_room_than_those_that_share_a_word():
    def page(name, *last):
        text = " ".join([*(f"In week {week} {name} sold wool." for week in range(200)), *last])
        return Page(address=f"https://{name}.example", title=name, text=text)

    others = [page(f"{name} Works") for name in ("Vell", "Tarn", "Moss", "Kiln")]
    read = first_read([*others, page("Orsk Works", "Ida Brenn began Orsk Works.")])
    assert "Ida Brenn began Orsk Works." in [line["text"] for p in read for line in p["lines"]]
