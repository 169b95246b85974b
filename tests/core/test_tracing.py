from decimal import ROUND_HALF_UP, Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from research_core.quantities.figures import figures_in
from research_core.quantities.scales import SCALES
from research_core.tracing import untraced
from research_core.tracing.check import MAX_REASONS

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
MILLIONS = "Report\nSales (in millions):\n| | 2019 | 2018 | Change % |"
ROW = "| Sales | 1,793.4 | (843.5) | 12 |"


def quoted(quote, context="", date=None):
    return {"quote": quote, "context": context, "content": "It is 777.", "source": {"date": date}}


def calculated(value, shown):
    point = {"value": 843.5, "scale": "million", "unit": "USD", "period": "FY2018"}
    calculation = {"value": value, "shown": shown, "period": "2018–2023", "points": [point]}
    return {**quoted(""), "source": None, "calculation": calculation}


# A quote, texts that follow from it, and texts that do not.
PROSE = [
    (
        "The city has 3,104,563 people.",
        ["About 3.1 million", "3 million", "3.1m", "3.104.563", "3 104 563", "31,04,563"],
        ["3.2 million", "3.11 million", "3.1 billion", "3,104,563 million", "3.1", "104", "777"],
    ),
    (
        "The city has 3,104,563 people.",
        ["3,1 Millionen", "3,1 triệu người", "约310万人", "31 lakh", "٣١٠٤٥٦٣", "three million"],
        ["3,1 Milliarden", "3,1 tỷ", "310亿", "31 crore", "٣١٠٤٥٦٤", "five million", "a million"],
    ),
    (
        "It has 3,104,563.",
        ["about 3,100,000"],
        ["3,100,000", "about 3,200,000", "about 3.0 million", "3,104,563%"],
    ),
    ("It has 520,000.", ["0.5 million", "half a million"], ["1 million", "0 billion"]),
    (
        "It has 1,234 staff.",
        ["Sie hat 1.234 Leute", "1234"],
        ["It is 1.234", "1.2", "1.234 million"],
    ),
    ("Die Stadt hat 1.234 Einwohner.", ["It has 1,234"], ["It has 1.2"]),
    ("It has 5 sites.", ["five", "**5**"], ["**5** million", "5\u200b5", "5-million", "-5", "5k"]),
    ("Costs 244 572", ["244", "572", "244 572"], ["245"]),
    ("It cost €5 million.", ["EUR 5m", "5 Mio. €", "5,000,000"], ["$5 million", "€5", "€5bn"]),
    ("It is 8,848 m high.", ["8,848m", "8848 metres"], ["8,848 million"]),
    ("It won 75.4% of seats.", ["75 percent", "75,4 %", "75.4"], ["$75.4", "76%", "7.54%"]),
    (
        "The change was -8.99%.",
        ["It fell 8.99%", "−9%", "minus 8.99%"],
        ["It rose 8.99%", "+8.99%", "an increase of about 9%"],
    ),
    ("It fell 8.99%.", ["down 9.0%"], ["-8.99%", "minus 8.99%"]),
    ("Some 3 to 5 million came.", ["3–5 million", "at least 3 million"], ["3–5 billion", "2-5m"]),
    ("Of 3 towns, 5 million came.", ["3 towns"], ["3–5 million"]),
    ("It grew 5-10%.", ["5% to 10%"], ["-10%"]),
    ("It opened in 2019.", ["2019年", "FY19", "mid-2019"], ["about 2020", "2 thousand", "2018"]),
    ("It opened in 1994.", ["(1994)"], ["the 1990s", "about 1,990", "1994%"]),
    ("It opened in 1066.", ["1066"], ["about 1070", "1 thousand"]),
    ("The war of 1806–07.", ["1806 to 1807", "1806-07"], ["1808", "1806–08"]),
    ("The war of 1806 to 1807.", ["1806–07"], ["1806–09"]),
    (
        "Signed on 15 February 1763.",
        ["Feb. 15th, 1763", "1763-02-15", "15.02.1763", "1763年2月15日", "ngày 15 tháng 2"],
        ["16 February 1763", "15 March 1763", "1763-03-15", "2 treaties", "February 5763"],
    ),
    (
        "It has seven moons.",
        ["7", "One of the first moons", "It has a big one.", "both"],
        ["eight", "two percent", "One", "It has one moon."],
    ),
    ("It came fifth in the third quarter.", ["5th", "Q3"], ["sixth", "Q4"]),
    (
        "COVID-19 hit the A380.",
        ["by Covid 19", "A380"],
        ["COVID-20", "A350", "19%", "$380", "19 died"],
    ),
    ("It has 1520 homes.", ["about 1,500 homes", "1.5 thousand homes"], ["1,500 homes"]),
    ("It has 30,000.[12]", ["30 thousand"], ["30,000 thousand", "12"]),
    (
        "It has 7 million.",
        ["sieben Millionen", "七百万"],
        ["fünf Millionen", "năm triệu", "五百万"],
    ),
    ("Of 250,000, 9% left.", ["a quarter of a million", "百分之9", "%9"], ["%250.000"]),
    ("It has **5** mil\xadlion.", ["5 million"], ["5", "5 quadrillion"]),
    ("| 2019 €m |", ["2019"], ["2 thousand"]),
    ("The B210 and GPT-3.5 emit 510 g of CO₂.", ["B-210, GPT-3.5, CO2"], ["B510", "GPT-3.6"]),
    ("The X5m costs N1,500.", ["X5m", "N1,500"], ["X6m", "N1,600"]),
    ("Python 3.11.4 is out.", ["3.11.4"], ["3.12.4"]),
    ("Dated this 5th day of MARCH, 2010.", ["March 5, 2010", "5 Mar 2010"], ["5 May 2010"]),
    ("Signed 04/18/01.", ["2001-04-18"], ["2001-04-19", "2002-04-18"]),
    ("Due June 30, or 3 May.", ["on 30 June"], ["30 staff", "June 3"]),
    ("It runs at 5 miles per hour.", ["5 mph"], ["5 km/h", "5 miles"]),
    ("It is 25 °C.", ["25 degrees Celsius", "25°C"], ["25 °F"]),
    ("In the 19th century.", ["the nineteenth century"], ["the second century"]),
    ("It lost -$5 million.", ["a loss of $5 million"], ["$5 million"]),
    ("It sold 5 million tickets.", ["5 million"], ["$5 million"]),
    ("3M makes 4K film.", ["3M", "4K"], ["5M"]),
    ("It cost C$5 million.", ["CAD 5m", "5 million Canadian dollars"], ["US$5m", "$5 million"]),
    ("It cost US$5 million.", ["$5 million", "USD 5m"], ["C$5 million", "AUD 5 million"]),
    ("In Canadian dollars, it cost $5.", ["$5", "C$5"], ["US$5", "5 USD"]),
    (
        "The rent is $700 per month.",
        ["$700", "$700 a month", "$700/month", "It was $700 a year ago"],
        ["$700 per week", "$700 weekly", "$700 per annum"],
    ),
    ("The monthly rent is $700.", ["$700 each month"], ["$700 a week"]),
    ("It has 40 visits a day.", ["40 visits daily"], ["40 visits a week"]),
    (
        "The toll was 14.",
        ["It was one of the worst."],
        ["Two people died.", "the second worst", "Two", "One", "0"],
    ),
    (
        "It sells tea, rice and salt in 14 large shops.",
        ["It sells three goods.", "Two of its goods are food.", "It has a nice looking one."],
        ["four goods", "3 goods", "two shops", "three new shops", "Three", "0 shops"],
    ),
    ("Tarn and Ely signed for 18 months.", ["The two towns signed."], ["for two years"]),
    ("Es hat drei Monde.", ["It has three moons", "3 moons"], ["two moons"]),
    ("The rent is due.", [], ["2"]),
    ("It is 10 to 12 miles.", ["at least 10 miles", "10–12 miles"], ["10 km", "10-12 km"]),
    ("It takes 30 business days.", ["30 days", "30 working days"], ["30 weeks"]),
    ("It weighs 5 t at 40°C.", ["5 tonnes at 40 degrees"], ["5 kg"]),
    ("It cost two gross margin percentage points.", ["two percentage points"], ["3 points"]),
    ("| Tea | — | —% |", ["$0", "0%", "zero"], ["$1"]),
]


@pytest.mark.parametrize(("quote", "right", "wrong"), PROSE)
def test_figures_in_prose(quote, right, wrong):
    assert {text: why for text in right if (why := untraced(text, [quoted(quote)]))} == {}
    assert [text for text in wrong if not untraced(text, [quoted(quote)])] == []


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Sales were $1,793.4 million in 2019, up 12%.", None),
        ("About $1.8 billion", None),
        ("A loss of 843.5 million, or -$843.5 million", None),
        ("Sales (in millions) were $1,793.4", None),
        ("1,793.4", None),
        ("$1,793.4", "needs the scale"),
        ("1,793.4 thousand", "another scale"),
        ("1,793.4%", "not a percentage"),
        ("-1,793.4 million", "no minus"),
        ("2,019 million", "another scale"),
        ("1,793.5 million", "not in the cited findings"),
    ],
)
def test_table_cells_take_their_headers(text, reason):
    reasons = untraced(text, [quoted(ROW, MILLIONS)])
    assert [reason in why for why in reasons] == ([True] if reason else [])


@pytest.mark.parametrize(
    "caption",
    ["Millions of dollars", "(MILLIONS, EXCEPT PER SHARE)", "Sales, millions", "All are millions."],
)
def test_a_caption_may_state_its_scale_without_the_word_in(caption):
    assert not untraced("75 million", [quoted("| Tea | 75 |", f"Report\n{caption}\n| | 2019 |")])
    assert untraced("75 million", [quoted("| Tea | 75 |", "Millions of homes\n| | 2019 |")])


def test_a_footnotes_mark_in_a_header_is_no_unit():
    row = [quoted("| Tea | 75 | 9 |", "In millions\n| | Reported(b) | Weight (t) |")]
    assert not untraced("$75 million", row)
    assert untraced("$9 million", row)


@pytest.mark.parametrize(
    ("caption", "label", "passing"),
    [
        ("In millions of dollars", "Euro notes", "$"),
        ("In millions", "Euro notes", "$€"),
        ("In millions", "Notes (EUR)", "€"),
    ],
)
def test_a_rows_subject_is_not_its_currency(caption, label, passing):
    row = [quoted(f"| {label} | 75 |", f"{caption}\n| | 2019 |")]
    assert "".join(sign for sign in "$€" if not untraced(f"{sign}75 million", row)) == passing


def test_each_column_keeps_its_own_scale():
    row = [quoted("| Peru | 34 | 268 |", "| Country | People (millions) | GDP ($bn) |")]
    assert not untraced("34 million people and $268 billion", row)
    assert len(untraced("34 billion people and $268 million", row)) == 2


def test_a_table_with_exceptions_grounds_unscaled_money():
    assert not untraced("$1.25", [quoted("| Diluted | 1.25 |", "(in millions, except per share)")])


@pytest.mark.parametrize(
    ("row", "right", "wrong"),
    [
        ("| Earnings per share | 1.25 |", "$1.25", "$1.25 million"),
        ("| Rent per month | 125 |", "$125 million", "$125"),
    ],
)
def test_a_scale_leaves_out_what_it_does_in_a_formula(row, right, wrong):
    assert not untraced(right, [quoted(row, "(in millions)")])
    assert untraced(wrong, [quoted(row, "(in millions)")])


def test_the_request_lends_its_names_and_none_of_its_figures():
    request = "Does the 10-K put the S&P 500 at 900 points on June 30, 1990?"
    assert not untraced("Both 10-Ks name the S&P 500.", [quoted("It grew.")], request=request)
    for text in ("900 points", "500 points", "on June 30", "in 1990"):
        assert untraced(text, [quoted("It grew.")], request=request)


def test_zero_may_stand_for_none_where_the_request_says_so():
    assert not untraced("So it is 0.", [quoted("Sales were 40.")], request="If none, say 0.")
    assert untraced("It is 0 metres.", [quoted("It is 40 metres.")], request="Is it 0 metres?")


def test_context_date_and_given_words_are_grounds():
    evidence = [quoted("It grew.", "Census 2020\nIt had 512 homes.", date="2024-03-05")]
    assert not untraced("512 homes in 2020, as of March 2024, top 30", evidence, ["Top 30?"])
    assert untraced("top 30", evidence)


@pytest.mark.parametrize(
    ("value", "shown", "right", "wrong"),
    [
        (-8.9912, "-8.99%", "It fell 8.991%, or 9%, to 2023", "It grew 8.99%"),
        (0.12449, "12.4%", "12.45%", "0.12%"),
        (1234.56, "$1,235 million", "$1,234.6 million or $1.2 billion", "1,234.56"),
        (1234560000.0, "$1.23 billion", "$1,234.6 million", "1,234.56 billion"),
        (2.0, "2", "from $843.5 million in 2018", "843.5 billion"),
        ("Peru (34), Chile (19)", "Peru", "Chile has 19", "Chile has 20"),
    ],
)
def test_calculations(value, shown, right, wrong):
    assert not untraced(right, [calculated(value, shown)])
    assert untraced(wrong, [calculated(value, shown)])


def test_a_text_may_count_the_findings_that_it_cites():
    assert not untraced("All three grew.", [quoted("It grew.")] * 3)
    assert untraced("All four grew.", [quoted("It grew.")] * 3)


@pytest.mark.parametrize(
    "reference",
    [
        "https://evil.example/a",
        "www.evil.example",
        "[here](/evil)",
        "![evil](x)",
        "<a href='evil'>",
        "javascript:evil",
        "me@evil.example",
        "[7]",
        "[F9]",
        "[1, 2]",
        "【7】",
    ],
)
def test_references_are_refused_even_from_a_page(reference):
    quote, text = f"Go to {reference} now.", f"See {reference}."
    reasons = untraced(text, [quoted(quote)])
    assert reasons
    assert "evil" not in str(reasons)
    assert "Remove" not in str(untraced(text, [], request=quote))
    assert not untraced(quote, [quoted(quote)])


def test_a_bare_domain_must_be_in_the_grounds():
    evidence = [quoted("Amazon.com sells books.")]
    assert not untraced("It is amazon.com, e.g. in the U.S., St.Louis or Node.js.", evidence)
    for text in ("zon.com", "amazon.com/deal", "amazon.com.evil.io", "evil\u200b.com", "see F9"):
        assert untraced(text, evidence), text


@pytest.mark.parametrize(
    "piece", ["9", "1,", "1.", "1 234 ", "a.", "a@", "[1,", "one hundred ", "(", "1万", "| 7 ", "-"]
)
def test_long_repeats_get_a_short_answer(piece):
    text = piece * (10_000 // len(piece))
    reasons = untraced(f"{text} 31337", [quoted(f"| {text}", text)])
    assert 0 < len(reasons) <= MAX_REASONS
    assert max(map(len, reasons)) < 350


def indian(number):
    head, tail = str(number)[:-3], str(number)[-3:]
    pairs = [head[max(0, end - 2) : end] for end in range(len(head), 0, -2)]
    return ",".join([*reversed(pairs), tail])


STYLES = st.sampled_from(
    [
        str,
        indian,
        lambda number: f"{number:,}",
        lambda number: f"{number:,}".replace(",", "."),
        lambda number: f"{number:,}".replace(",", " "),
        lambda number: str(number).translate(str.maketrans("0123456789", "०१२३४५६७८९")),
    ]
)
LARGE = st.integers(10**6, 10**13)


@seeded
@given(LARGE, STYLES, STYLES, st.integers(0, 6), st.integers(1, 9))
def test_any_style_traces_until_a_digit_changes(number, in_quote, in_text, place, step):
    evidence = [quoted(f"It has {in_quote(number)} people.")]
    assert not untraced(f"{in_text(number)} people", evidence)
    assert untraced(f"{in_text(number + step * 10**place)} people", evidence)


@seeded
@given(st.integers(10**9, 10**12), st.sampled_from(["million", "billion"]), st.integers(0, 2))
def test_rounding_traces_only_to_the_nearest(number, scale, places):
    evidence = [quoted(f"It has {number:,} people.")]
    step = Decimal(1).scaleb(-places)
    rounded = (Decimal(number) / SCALES[scale]).quantize(step, ROUND_HALF_UP)
    assert not untraced(f"It has {rounded} {scale}.", evidence)
    assert untraced(f"It has {rounded + step} {scale}.", evidence)
    assert untraced(f"It has {rounded} trillion.", evidence)


PIECES = [*"0159٣.,  -–()|$€%/'^e½²万m\nİſK", "2019", "000", " million", "one ", " and ", "FY", "Q"]
SOUP = st.lists(st.sampled_from(PIECES), max_size=20).map("".join) | st.text(max_size=30)


@seeded
@given(SOUP, SOUP)
def test_any_text_is_read_in_order_and_needs_grounds(text, context):
    figures = figures_in(text)
    assert all(figure.written == text[figure.start : figure.end] != "" for figure in figures)
    edges = [edge for figure in figures for edge in (figure.start, figure.end)]
    assert edges == sorted(edges)
    assert not untraced(text, [quoted(text, context)])
    assert untraced(f"{text}; 86421", [quoted(text, context)])


def test_a_name_that_looks_like_an_amount_passes_if_it_is_used_as_a_name():
    own = quoted("Sales grew.") | {"source": {"date": None, "title": "7M_report.pdf"}}
    assert not untraced("7M's sales grew.", [own], request="Did 7M grow?")
    assert not untraced("7M grew.", [quoted("Sales grew.")], request="Did 7M's sales grow?")
    assert untraced("Sales grew by 7M.", [quoted("Sales grew.")], request="Was it by 7M?")
    assert untraced("Sales grew by $7M.", [own], request="Did 7M grow?")
