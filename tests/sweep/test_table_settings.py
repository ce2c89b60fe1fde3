from pathlib import Path

import pytest

from pipelie_sql import PipelieError
from pipelie_sql.core.config import load_config
from pipelie_sql.core.options import chosen
from pipelie_sql.core.table_settings import AllTableSettings, Join, Pattern
from pipelie_sql_dialects.names import TableName

ORDERS = TableName("shop", "sales", "Orders")


def settings(text):
    Path("pipelie.toml").write_text(text)
    return AllTableSettings(load_config()).of(ORDERS)


@pytest.mark.parametrize(
    "text", ["*", "orders", '"Orders"', "sales.*", "shop.*", "shop.*.ord*", "prod.sales.orders"]
)
def test_patterns_that_match(text):
    assert Pattern(text).matches(ORDERS, "prod")


@pytest.mark.parametrize("text", ["order", '"orders"', '"*"', "sales", "other.*", "a/b.c.d.e"])
def test_patterns_that_do_not(text):
    assert not Pattern(text).matches(ORDERS, "prod")


def test_an_exact_name_outranks_a_wildcard_and_ignores_add_up():
    found = settings(
        '[tables."sales.orders"]\nowner = "ana"\nignore = "drift"\nkey = ["id"]\n'
        'joins = [{to = "customers", on = ["a=b", "c"]}]\n'
        '[tables."*"]\nowner = "data"\nignore = ["volume"]\nno_values = true\n'
    )
    assert (found.owner, found.joins) == ("ana", (Join("customers", ("a=b", "c")),))
    assert found.keywords(chosen({"ignore": ["x"], "key": None, "no_values": False})) == {
        "key": ["id"],
        "ignore": ("volume", "drift", "x"),
        "no_values": True,
    }


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('time_colum = "a"', r'tables."other".time_colum\. Did you mean time_column'),
        ("owner = 3", "Expected `str | null`, got `int`"),
        ("key = [1]", "key is wrong. Expected `str`"),
        ('timezone = "Mars"', "no such time zone"),
        ('joins = ["customers"]', "Expected `object`"),
        ('joins = [{to = "a", on = "b", mny = true}]', "Did you mean many"),
        ("[tables.main.orders]", "in quotes"),
    ],
)
def test_a_mistake_is_named_even_in_another_table_s_section(line, said):
    with pytest.raises(PipelieError, match=said):
        settings(f"[tables.other]\n{line}")
