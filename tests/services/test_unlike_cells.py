"""A query does not add up or rank cells that are not alike."""

import pytest

from research_core.tables.describe import tables_in
from research_core.tables.statement import BadQuery
from research_services.readers import formats
from tests.queries import Tables


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    text = (
        "Item,Price,Sold,Weight\n"
        "a,$10,12/01/2023,10 kg\nb,€20,01/02/2024,500 g\nc,$5,03/04/2024,2 kg\n"
    )
    return Tables(tmp_path_factory.mktemp("tables"), t=text)


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("SELECT sum(price) FROM t", "mixes"),
        ("SELECT arg_max(item, price) FROM t", "mixes"),
        ("SELECT item FROM t ORDER BY price DESC LIMIT 1", "mixes"),
        ("SELECT max(weight) FROM t", "mixes g and kg"),
        ("SELECT min(sold) FROM t", "day/month"),
        ("SELECT item FROM t WHERE sold >= '2024-01-01'", "day/month"),
        ("SELECT item FROM t WHERE sold BETWEEN '2024-01-01' AND '2024-12-31'", "day/month"),
    ],
)
def test_mixed_units_and_dates_of_unknown_order_are_refused(tables, statement, reason):
    with pytest.raises(BadQuery, match=reason):
        tables.rows(statement, statement)


def test_what_the_refusal_advises_works(tables):
    assert tables.rows("SELECT sum(price) FROM t WHERE price_text LIKE '$%'") == [["15"]]
    assert tables.rows("SELECT arg_min(item, strptime(sold, '%d/%m/%Y')) FROM t") == [["a"]]


@pytest.mark.parametrize("odd", ["about 5", "5 to 6"])
def test_numbers_that_stay_text_are_not_ranked_by_their_letters(tmp_path, odd):
    tables = Tables(tmp_path, t=f"Name,Sum\na,10\nb,9\nc,{odd}\nd,3-4\ne,100\n")
    with pytest.raises(BadQuery, match="so it is text"):
        tables.rows('SELECT max("sum") FROM t')


def test_usd_is_added_to_a_plain_dollar_and_not_to_another(tmp_path):
    tables = Tables(tmp_path, t="Item,Here,There\na,$5,C$5\nb,USD 7,US$7\n")
    assert tables.rows("SELECT sum(here) FROM t") == [["$12"]]
    with pytest.raises(BadQuery, match="mixes"):
        tables.rows("SELECT sum(there) FROM t")


def test_one_column_of_values_is_a_table(tmp_path):
    tables = Tables(tmp_path, t="Amount\n1\n2\n\n4\n", u="Name\nAnn Lee\nBob\n")
    assert tables.rows("SELECT sum(amount) FROM t") == [["7"]]
    assert tables.rows("SELECT count(name) FROM u") == [["2"]]


def test_a_header_alone_is_not_a_row_to_count():
    assert tables_in(formats.read(b"Name,Amount\n", "t.csv").sections) == []
