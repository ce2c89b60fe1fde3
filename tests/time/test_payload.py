import json

from tests.tables import finding
from tests.time.feeds import TODAY, age, audit, dated, feed, table


def document(draw, day):
    days = (TODAY - day).days
    total = round(draw.uniform(5, 90), 2)
    return {
        "user_id" if days > 9 else "userId": draw.randrange(10**6),
        "cart": {"total": total if days > 5 else str(total), "note": 'a,"decoy": 1' * (days < 4)},
        **({"coupon": "x"} if draw.random() < 0.3 else {}),
        **({"trace [id]": [1, 2]} if days <= 7 else {}),
    }


def test_each_kind_of_change_is_dated_in_json_and_in_text(warehouse):
    rows = feed(days=28, per_day=30, body=document)
    for row in rows:
        row["raw"] = json.dumps(row["body"], indent=1) if row["id"] % 200 else '{"cut off'
    report = audit(warehouse, rows)
    assert {name: days for name, days in dated(report).items() if "payload" in name} == {
        f"payload/{variant}:{column}": (days, None)
        for column in ("body", "raw")
        for variant, days in (("key_gone", 9), ("key_new", 7), ("type_changed", 5))
    }
    assert not [f for f in report.findings if f.check == "cliff"]
    gone, new, retyped = (
        finding(report, f"payload/{v}:body") for v in ("key_gone", "key_new", "type_changed")
    )
    assert gone.evidence["renamed"] == {"user_id": "userId"}
    assert new.evidence["keys"] == ["trace [id]"]
    assert "'total' went from number to text" in retyped.message
    for found, days in ((gone, 9), (new, 7), (retyped, 5)):
        assert found.evidence["rows"] == sum(age(row) <= days for row in rows)


def test_a_key_that_turned_null_for_a_while_is_gone(duckdb):
    def body(draw, day):
        return {"price": None if 6 <= (TODAY - day).days <= 8 else draw.random(), "kind": "sale"}

    assert dated(audit(duckdb, feed(body=body))) == {"payload/key_gone:body": (8, 6)}


def test_keys_that_are_data_stay_in_the_warehouse(duckdb, monkeypatch):
    from pipelie_sql.engine.planner import Statement

    returned, read = [], Statement.read
    monkeypatch.setattr(Statement, "read", lambda s, rows: returned.append(rows) or read(s, rows))
    rows = feed(body=lambda draw, day: {f"p{draw.getrandbits(40)}@example.com": 1, "kind": "a"})
    name = duckdb.table(table(rows))
    assert dated(audit(duckdb, name)) == {}
    assert "example.com" not in str(returned) and "kind" in str(returned)
    returned.clear()
    audit(duckdb, name, no_values=True)
    assert "kind" not in str(returned) and "north" not in str(returned)
