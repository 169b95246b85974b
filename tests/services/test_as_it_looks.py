"""What is raised, lowered or hidden never runs into the figure beside it."""

import pytest

from research_services.readers import formats
from tests.services.samples import docx, pdf

MAIL = "From: a@b.example\nContent-Type: "


def text_of(name, data):
    data = data.encode() if isinstance(data, str) else data
    return formats.read(data, name).sections[0].text


@pytest.mark.parametrize("name", ["a.html", "a.md"])
@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("5.97×10<sup>24</sup> kg", "5.97×10^24 kg"),
        ("10<sup>–3</sup> m or 10<sup>2.5</sup> m", "10^-3 m or 10^2.5 m"),
        ("130<sup>1,2</sup> boats", "130^(1,2) boats"),
        ("2<sup>n</sup> on the 1<sup>st</sup>", "2^n on the 1st"),
        ("1011<sub>2</sub> of CO<sub>2</sub>", "1011_2 of CO2"),
        ('$<s class="old">7</s>8<!-- or 9 -->', "$8"),
    ],
)
def test_markup_beside_a_figure(name, written, read):
    assert text_of(name, f"It is {written}.") == f"It is {read}."


def test_a_fraction_is_no_power():
    assert text_of("a.html", "Add 1<sup>1</sup>/<sub>2</sub> cups.") == "Add 1 1/2 cups."


def test_an_exponent_that_word_split_into_runs_is_one():
    raised = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>{}</w:t></w:r>'
    runs = "".join(map(raised.format, "-24"))
    assert text_of("a.docx", docx(f"<w:p><w:r><w:t>It is 10</w:t></w:r>{runs}</w:p>")) == (
        "It is 10^-24"
    )


def test_a_negative_exponent_in_a_pdf():
    page = "BT /F 10 Tf 50 700 Td (It is 10) Tj /F 6 Tf 5 Ts (-24) Tj /F 10 Tf 0 Ts ( kg.) Tj ET"
    assert text_of("a.pdf", pdf(page)) == "It is 10^-24 kg."


def test_a_picture_that_is_a_whole_cell_is_read_by_its_description():
    table = '<table><tr><th>Test<th>Passed<tr><td>Fire<td><img alt="Yes" src=t.png></table>'
    assert "| Fire | Yes |" in text_of("a.html", table)


def test_hidden_text_in_a_message_is_left_out():
    html = 'text/html\n\n<p>It costs <span style="DISPLAY:none">80</span>55 dollars.</p>'
    assert text_of("a.eml", MAIL + html).endswith("It costs 55 dollars.")


def test_a_message_goes_on_after_its_attachment():
    parts = ["\nHere it is.", "Content-Type: text/plain; name=a.txt\n\nA list.", "\nRent is $820."]
    body = "".join(f"--b\n{part}\n" for part in parts)
    text = text_of("a.eml", f"{MAIL}multipart/mixed; boundary=b\n\n{body}--b--\n")
    assert text.endswith("Here it is.\n\nRent is $820.")


@pytest.mark.parametrize(
    ("sheet", "read"),
    [
        ("/* a } */ p .old, #none { color: red; display : none !important }", "55"),
        ("@import 'a.css'; @media screen { .old { visibility: hidden } }", "55"),
        ("span { display: inline } .old { display: none }", "55"),
        (".old { text-decoration: line-through }", "55"),
        ("@media print { .old { display: none } }", "80 55"),
        (".old::after { display: none } .old:is( { display: none }", "80 55"),
        (".old { display: none } .open .old { display: block }", "80 55"),
        (".old { display: none } .active { display: block }", "80 55"),
        ("body { display: none }", "80 55"),
    ],
)
def test_a_style_sheet_hides_only_what_nothing_can_show(sheet, read):
    page = f'<style>{sheet}</style><p>It costs <span class="old active">80 </span>55 dollars.</p>'
    assert text_of("a.html", page) == f"It costs {read} dollars."


def test_a_power_that_an_equation_sets_apart_in_a_pdf():
    page = "BT /F 10 Tf 50 700 Td (It is 10 ) Tj /F 6 Tf 5 Ts [400 (3)] TJ ET"
    assert text_of("a.pdf", pdf(page)) == "It is 10^3"


def test_a_thick_line_through_a_slide_strikes_it_out():
    page = "BT /F 32 Tf 50 700 Td ($900$750) Tj ET 2 w 50 709 m 121 709 l S"
    assert text_of("a.pdf", pdf(page)) == "$750"


def test_a_box_in_a_pdfs_symbol_font_reads_as_a_box():
    font = "<</Type/Font/Subtype/Type1/BaseFont/Wingdings/ToUnicode 100 0 R>>"
    codes = "2 beginbfchar <41> <F0A8> <42> <F0FE> endbfchar"
    page = "BT /W 10 Tf 50 700 Td (A) Tj /F 10 Tf ( Yes ) Tj /W 10 Tf (B) Tj /F 10 Tf ( No) Tj ET"
    data = pdf(page, more=[f"<</Length {len(codes)}>>\nstream\n{codes}\nendstream"])
    assert text_of("a.pdf", data.replace(b"/Font<<", f"/Font<</W{font}".encode())) == "☐ Yes ☒ No"
