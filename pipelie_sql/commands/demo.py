"""A small shop whose `customers` table passes every schema test and holds five bugs."""

from pathlib import Path
from typing import NamedTuple

from pipelie_sql_dialects import embedded
from pipelie_sql_dialects.errors import PipelieError

FILE = Path("shop").with_suffix(embedded.SUFFIX)
URL = embedded.file_url(FILE)
TABLE = "shop.main.customers"
_MARK = "Made by pipelie-sql demo"
_MARKED = "SELECT 1 FROM information_schema.tables WHERE table_comment = ?"

_BUILD = f"""
CREATE TEMP MACRO die(i, name, sides) AS CAST(md5_number(name || i) % sides AS INTEGER);
CREATE TEMP TABLE people AS
SELECT i, die(i, 'churn', 100) < 26 AS churned,
  TIMESTAMP '2023-01-01' + to_seconds(die(i, 'signup', 700 * 86400)) AS signed_up
FROM generate_series(1, 4650) AS numbers(i);

CREATE OR REPLACE TABLE customers (
  customer_id INTEGER NOT NULL, plan TEXT NOT NULL, signup_date TEXT NOT NULL,
  monthly_spend DECIMAL(8, 2) NOT NULL, credit_limit INTEGER NOT NULL,
  risk_score DOUBLE NOT NULL, support_note TEXT, churned BOOLEAN NOT NULL);
COMMENT ON TABLE customers IS '{_MARK}';
INSERT INTO customers
SELECT i, ['basic', 'basic', 'plus', 'premium'][1 + die(i, 'plan', 4)],
  if(die(i, 'form', 10) < 3, strftime(signed_up, '%-m/%-d/%Y'), strftime(signed_up, '%Y-%m-%d')),
  9 + die(i, 'spend', 9000) / 100,
  if(die(i, 'bureau', 100) < 12, -999, 2000 + 50 * die(i, 'limit', 121)),
  epoch(signed_up),
  if(die(i, 'note', 100) < if(churned, 15, 85), 'Call logged, ticket ' || 10000 + i, NULL),
  churned
FROM people;
INSERT INTO customers SELECT * FROM customers WHERE customer_id <= 350;

CREATE OR REPLACE TABLE orders AS
SELECT i AS order_id, 1 + die(i, 'buyer', 4650) AS customer_id,
  ['app', 'shop', 'site'][1 + die(i, 'channel', 3)] AS channel,
  CAST(5 + die(i, 'amount', 20000) / 100 AS DECIMAL(8, 2)) AS amount
FROM generate_series(1, 12345) AS numbers(i);
"""
_ONCE = "(SELECT DISTINCT * FROM customers)"
_SIGNUP = "coalesce(try_cast(signup_date AS DATE), strptime(signup_date, '%m/%d/%Y'))"
# What someone would report, its format, the query that they would write, and the right query.
_FIGURES = (
    (
        "Monthly revenue (7% of rows loaded twice)",
        "{:,.0f}",
        "SELECT sum(monthly_spend) FROM customers",
        f"SELECT sum(monthly_spend) FROM {_ONCE}",
    ),
    (
        "Average credit limit (-999 averaged in)",
        "{:,.0f}",
        f"SELECT avg(credit_limit) FROM {_ONCE}",
        f"SELECT avg(nullif(credit_limit, -999)) FROM {_ONCE}",
    ),
    (
        "Sign-ups in 2024 (one date format lost)",
        "{:,}",
        f"SELECT count(*) FROM {_ONCE} WHERE year(try_cast(signup_date AS DATE)) = 2024",
        f"SELECT count(*) FROM {_ONCE} WHERE year({_SIGNUP}) = 2024",
    ),
    (
        "Churn rate (rows without a note dropped)",
        "{:.1%}",
        f"SELECT avg(churned::INT) FROM {_ONCE} WHERE support_note IS NOT NULL",
        f"SELECT avg(churned::INT) FROM {_ONCE}",
    ),
    (
        "Leavers among the 100 'riskiest' (only the newest)",
        "{}",
        f"SELECT sum(churned::INT) FROM (FROM {_ONCE} ORDER BY risk_score DESC LIMIT 100)",
        f"SELECT round(100 * avg(churned::INT))::INT || ' by chance' FROM {_ONCE}",
    ),
)


class Figure(NamedTuple):
    name: str
    reported: str
    true: str


def build_shop() -> list[Figure]:
    """Write the shop to the current folder, and return what each bug does to a figure."""
    existed = FILE.exists()
    with embedded.writing(FILE) as shop:
        marks = shop.execute(_MARKED, [_MARK]).fetchall()
        if existed and not marks:
            raise PipelieError(f"{FILE} is not the demo's. Run the demo in another folder.")
        shop.execute(_BUILD)
        return [
            Figure(name, *(form.format(shop.execute(q).fetchall()[0][0]) for q in queries))
            for name, form, *queries in _FIGURES
        ]
