"""A query does not add up or rank cells that are not alike."""

import pytest

from research_core.tables.statement import BadQuery
from tests.queries import Tables


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    text = "Item,Price,Sold\na,$10,12/01/2023\nb,€20,01/02/2024\nc,$5,03/04/2024\n"
    return Tables(tmp_path_factory.mktemp("tables"), t=text)


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("SELECT sum(price) FROM t", "mixes"),
        ("SELECT arg_max(item, price) FROM t", "mixes"),
        ("SELECT item FROM t ORDER BY price DESC LIMIT 1", "mixes"),
        ("SELECT min(sold) FROM t", "day/month"),
        ("SELECT item FROM t WHERE sold >= '2024-01-01'", "day/month"),
        ("SELECT item FROM t WHERE sold BETWEEN '2024-01-01' AND '2024-12-31'", "day/month"),
    ],
)
def test_currencies_and_dates_of_unknown_order_are_refused(tables, statement, reason):
    with pytest.raises(BadQuery, match=reason):
        tables.rows(statement, statement)


def test_what_the_refusal_advises_works(tables):
    assert tables.rows("SELECT sum(price) FROM t WHERE price_text LIKE '$%'") == [["15"]]
    assert tables.rows("SELECT arg_min(item, strptime(sold, '%d/%m/%Y')) FROM t") == [["a"]]
