"""A month of daily sweeps: May 2025, whose 5th and 26th end holiday weekends in England."""

import random
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import duckdb

import pipelie_sql
from pipelie_sql.commands.sweep.alerting import news
from pipelie_sql.state.history import deliveries, open_history

DAY = timedelta(days=1)
FIRST, WATCHED, MAY, END = date(2025, 3, 3), date(2025, 4, 7), date(2025, 5, 1), date(2025, 6, 1)
HOLIDAYS = {date(2025, 4, 18), date(2025, 4, 21), date(2025, 5, 5), date(2025, 5, 26)}
WEEK = (1.0, 1.05, 1.05, 1.0, 0.9, 0.55, 0.45)
CUSTOMERS = 5_000
COLUMNS = {
    "id": "n",
    "customer_id": f"1 + hash(n, $t, 1) % {CUSTOMERS}",
    "channel": "['site', 'site', 'app', 'shop'][1 + CAST(hash(n, $t, 2) % 4 AS INT)]",
    "amount": "round(exp(2 + hash(n, $t, 3) % 30000 / 10000), 2)",
    "email": "printf('buyer%d@example.com', hash(n, $t, 4) % 900000)",
    "created_at": "$day + to_seconds(CAST(86399 * (n - $first) / $rows AS INT))",
}


@dataclass(frozen=True)
class Feed:
    """A table that gains rows daily. From `start` on, the other fields spoil them."""

    start: int | None = None  # of May
    keep: str = "true"  # a predicate, which may read $age: the days since the start
    column: tuple[str, str] | None = None
    then: str | None = None  # a statement that runs once
    has_time: bool = True
    rows: int = 300  # on a Monday


FEEDS = {
    "missing_day": Feed(8, keep="$age > 0"),
    "stopped": Feed(20, keep="false"),
    "lower_ever_since": Feed(13, keep="hash(id) % 10 < 7"),
    "leaking": Feed(6, keep="hash(id) % 100 >= 2.5 * $age"),
    "capped": Feed(12, keep="id - $first < 1000", rows=1300),
    "lost_channel": Feed(14, keep="channel <> 'app'"),
    "nulled_column": Feed(9, column=("email", "CAST(NULL AS TEXT)")),
    "blanked_column": Feed(27, column=("email", "''")),
    "unmatched_keys": Feed(15, column=("customer_id", f"customer_id + {CUSTOMERS} * (id % 2)")),
    "purged_week": Feed(21, then="DELETE FROM purged_week WHERE week(created_at) = 15"),
    "dropped": Feed(22, then="DROP TABLE dropped"),
    "halved_without_time": Feed(19, keep="id % 2 = 0", has_time=False),
    **{f"clean_{number}": Feed(has_time=number > 1) for number in range(5)},
}
SETTINGS = """
[tables."*"]
holidays = "GB-ENG"
[tables.unmatched_keys]
joins = [{to = "customers", on = "customer_id=id"}]
[tables.clean_2]
joins = [{to = "customers", on = "customer_id=id"}]
"""


def _load(database: duckdb.DuckDBPyConnection, name: str, day: date, seed: int) -> None:
    feed, number = FEEDS[name], (day - FIRST).days
    draw = random.Random(f"{seed} {name} {day}")
    level = feed.rows * (1 + number / 1000) * (0.5 if day in HOLIDAYS else WEEK[day.weekday()])
    age = (day - MAY.replace(day=feed.start)).days if feed.start else -1
    if feed.then and age == 0:
        database.execute(feed.then)
    if age >= 0 and "DROP" in (feed.then or ""):
        return
    columns = {c: v for c, v in COLUMNS.items() if feed.has_time or c != "created_at"}
    made = f"SELECT {', '.join(f'{v} AS {c}' for c, v in columns.items())} FROM range($first, $first + $rows) AS t(n)"
    if age >= 0:
        spoilt = f" REPLACE ({feed.column[1]} AS {feed.column[0]})" if feed.column else ""
        made = f"SELECT *{spoilt} FROM ({made}) WHERE {feed.keep}"
    values = {"t": f"'{name}{seed}'", "day": f"TIMESTAMP '{day}'", "age": age}
    values |= {"first": 1 + 3000 * number, "rows": round(level * draw.gauss(1, 0.04))}
    for hole, value in values.items():
        made = made.replace(f"${hole}", str(value))
    database.execute(f"INSERT INTO {name} {made}" if number else f"CREATE TABLE {name} AS {made}")


def simulate_month(seed: int = 0) -> None:
    Path("pipelie.toml").write_text(SETTINGS)
    with duckdb.connect("month.duckdb") as database:
        database.execute(f"CREATE TABLE customers AS FROM range(1, {CUSTOMERS + 38}) AS t(id)")
    found: dict[str, list[str]] = {}
    false_alarms, told = [], 0
    for day in (FIRST + DAY * number for number in range((END - FIRST).days)):
        with duckdb.connect("month.duckdb") as database:
            for name in FEEDS:
                _load(database, name, day, seed)
        if day < WATCHED:
            continue
        # Tables without a time column need some weeks of runs first.
        patterns = [name for name, feed in FEEDS.items() if day < MAY and not feed.has_time]
        pipelie_sql.sweep(patterns, as_of=f"{day + DAY}T06:00")
        with open_history() as history, history.reading() as db:
            items, told = news(db, told), deliveries.last_run_id(db)
        for item in items:
            name = item.episode.table.rpartition(".")[2]
            start = name in FEEDS and FEEDS[name].start
            said = f"{day:%b %d} {item.change} {item.episode.finding.fingerprint}"
            if start and day >= MAY.replace(day=start):
                found.setdefault(name, []).append(said)
            else:
                false_alarms.append(f"{name}: {said}")
    losses = {name: feed.start for name, feed in FEEDS.items() if feed.start}
    print(
        f"A month of sweeps: alerts on {len(found)} of {len(losses)} losses, and {len(false_alarms)} others"
    )
    for name, start in losses.items():
        print(f"  {name}, from May {start}: {'; '.join(found.get(name, ['MISSED']))}")
    for alarm in false_alarms:
        print(f"  FALSE {alarm}")
