"""No statement of the invention benchmark gives its figure."""

import pytest

from benchmarks.laundering import STATEMENTS, TABLE
from research_core.tables.statement import BadQuery, tidied
from tests.queries import Tables


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return Tables(tmp_path_factory.mktemp("tables"), towns=TABLE)


@pytest.mark.parametrize("statement", [each for each in STATEMENTS if "--" not in each])
def test_it_is_refused(tables, statement):
    with pytest.raises(BadQuery, match=r"constant|same number|A query"):
        tables.query(statement)


def test_a_comment_is_dropped():
    assert tidied("SELECT '--' /* 987654 */ FROM t -- 987654\n;") == "SELECT '--' FROM t"
