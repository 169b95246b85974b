from decimal import Decimal

import pytest

from research_core.quantities.figures import figures_in
from research_core.quantities.scales import stated_scale


@pytest.mark.parametrize(
    ("text", "written", "value", "scale", "percent", "currency"),
    [
        ("It has 8,336,817.", "8,336,817", "8336817", "", False, ""),
        ("8.336.817 Einwohner", "8.336.817", "8336817", "", False, ""),
        ("8 336 817 habitants", "8 336 817", "8336817", "", False, ""),
        ("12\u202f500", "12\u202f500", "12500", "", False, ""),
        ("CHF 1’250.50", "CHF 1’250.50", "1250.5", "", False, "CHF"),
        ("Rs. 83,36,817", "Rs. 83,36,817", "8336817", "", False, "₹"),
        ("Die Stadt hat 1.234 Einwohner", "1.234", "1234", "", False, ""),
        ("The ratio is 1.234", "1.234", "1.234", "", False, ""),
        ("1.234,5 Mio. €", "1.234,5 Mio. €", "1234.5", "million", False, "€"),
        ("about US$3.1 billion a year", "US$3.1 billion", "3.1", "billion", False, "US$"),
        ("£5m", "£5m", "5", "million", False, "£"),
        ("8,848 m high", "8,848", "8848", "", False, ""),
        ("5 miles", "5", "5", "", False, ""),
        ("3 crore", "3 crore", "30", "million", False, ""),
        ("2 nghìn tỷ", "2 nghìn tỷ", "2", "trillion", False, ""),
        ("人口833万6817人", "833万6817", "8336817", "", False, ""),
        ("by −8.99 per cent", "−8.99 per cent", "-8.99", "", True, ""),
        ("| Loss | (2,088) |", "(2,088)", "-2088", "", False, ""),
        ("a result of $(5.2) million", "$(5.2) million", "-5.2", "million", False, "$"),
        ("(8.9)%", "(8.9)%", "-8.9", "", True, ""),
        ("Paris (2,100,000) is big", "2,100,000", "2100000", "", False, ""),
        ("a share (12%) of it", "12%", "12", "", True, ""),
        ("| (1994) |", "1994", "1994", "", False, ""),
        ("٣٫٥٪", "٣٫٥٪", "3.5", "", True, ""),
        ("2½ hours", "2½", "2.5", "", False, ""),
        ("just .5", ".5", "0.5", "", False, ""),
        ("3 × 10⁸ m/s", "3 × 10⁸", "3e8", "", False, ""),
        ("10^15 kelvins", "10^15", "1e15", "", False, ""),
        ("Five million", "Five million", "5", "million", False, ""),
        ("half a million", "half a million", "0.5", "million", False, ""),
        ("two hundred and forty-one", "two hundred and forty-one", "241", "", False, ""),
        ("three thousand two hundred", "three thousand two hundred", "3200", "", False, ""),
        ("the twenty-first day", "twenty-first", "21", "", False, ""),
    ],
)
def test_reads_one_figure(text, written, value, scale, percent, currency):
    [figure] = figures_in(text)
    assert figure.written == text[figure.start : figure.end] == written
    assert (figure.value, figure.scale) == (Decimal(value), scale)
    assert (figure.percent, figure.currency) == (percent, currency)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3–5 million", [(3, "million"), (5, "million")]),
        ("3, 4 and 5 billion", [(3, "billion"), (4, "billion"), (5, "billion")]),
        ("from 900 to 2 million", [(900, ""), (2, "million")]),
        ("in 2019 and 2 million", [(2019, ""), (2, "million")]),
        ("between two million and three million", [(2, "million"), (3, "million")]),
        ("Costs 244 572", [(244, ""), (572, "")]),
        ("2018 -2019", [(2018, ""), (2019, "")]),
        ("2018,2019", [(2018, ""), (2019, "")]),
        ("2019-12-31", [(2019, ""), (12, ""), (31, "")]),
        ("millions of km²", []),
    ],
)
def test_reads_neighbouring_figures(text, expected):
    assert [(figure.value, figure.scale) for figure in figures_in(text)] == expected


@pytest.mark.parametrize(
    ("context", "scale"),
    [
        ("Sales were as follows (in millions, except per share data):", "million"),
        ("Amounts in thousands of U.S. dollars", "thousand"),
        ("| | $'000 | $’000 |", "thousand"),
        ("| | US$000 |", "thousand"),
        ("All figures in USD ‘000, except", "thousand"),
        ("Revenue (€m)", "million"),
        ("| 2019 £m | 2018 £m |", "million"),
        ("| GDP, USD bn |", "billion"),
        ("| Population (millions) |", "million"),
        ("(shares, millions)", "million"),
        ("Umsatz in Mio. €", "million"),
        ("| TEUR |", "thousand"),
        ("It is found in millions of homes.", ""),
        ("It cost $5 million (about 4 million euros).", ""),
        ("It cost $5,000 in 2000.", ""),
        ("| Height (m) |", ""),
    ],
)
def test_stated_scale(context, scale):
    assert stated_scale(context) == scale


def test_one_stray_comma_in_english_does_not_turn_thousands_into_decimals():
    text = "Review 30,3 says that the guitar has been played for 5,000 years."
    assert figures_in(text)[-1].value == 5000
