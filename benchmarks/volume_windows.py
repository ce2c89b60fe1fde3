"""Plant losses in windows of real daily counts, and score the volume verdict on them.

FOLDER holds CSV files with the columns day,n. An optional JSON file maps each file's stem to
{"country": "US", "left_out": ["2020-01-01/2020-01-03 why"]}.
"""

import argparse
import csv
import json
import random
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from math import log
from pathlib import Path
from statistics import median

from pipelie_sql.series import judge_days
from pipelie_sql.series.calendar import DAY, DayKind, classify

LENGTH, RECENT = 120, 14
LOSSES = ["empty", "stalled", "cut", "doubled", "drop10", "drop20", "drop40", "leak", "cap"]


@dataclass
class Window:
    series: str
    country: str | None
    scenario: str
    counts: dict[date, int]
    planted: list[date]


def collapsed(rows: list[int], kinds: list[DayKind]) -> bool:
    """Whether the recent days hold a real loss, so that the window is not clean."""
    for day in range(LENGTH - RECENT, LENGTH):
        if kinds[day] in (DayKind.CLOSED, DayKind.HOLIDAY):
            continue
        halved = rows[day] < median(rows[day % 7 :: 7]) / 2
        if not rows[day] or (halved and kinds[day] is DayKind.ORDINARY):
            return True
    return False


def noise(rows: list[int], kinds: list[DayKind]) -> float:
    days = [day for day in range(LENGTH - RECENT) if rows[day] and kinds[day] is DayKind.ORDINARY]
    weekday = {w: median(log(rows[d]) for d in days if d % 7 == w) for w in {d % 7 for d in days}}
    flat = [log(rows[day]) - weekday[day % 7] for day in days]
    return 1.4826 * median(abs(flat[i] - median(flat[i - 14 : i])) for i in range(14, len(flat)))


def plant(
    scenario: str, rows: list[int], kinds: list[DayKind], rng: random.Random
) -> dict[int, int]:
    """New counts by day; none where the loss would drown in the noise or start on a holiday."""
    shortest, longest = {
        "empty": (1, 3), "stalled": (2, 5), "cut": (1, 1), "doubled": (1, 1), "leak": (14, 14),
        "cap": (4, 14),
    }.get(scenario, (3, 14))  # fmt: skip
    length = rng.randint(shortest, longest)
    to_end = scenario in ("stalled", "cap") or (scenario.startswith("drop") and rng.random() < 0.5)
    start = LENGTH - (length if to_end else rng.randint(length, RECENT))
    days = [day for day in range(start, start + length) if rows[day]]
    if len(days) < min(shortest, 3) or days[0] != start or kinds[start] is DayKind.HOLIDAY:
        return {}
    if scenario == "cap":
        typical = int(median(rows[day] for day in days) * rng.uniform(0.8, 1))
        cap = round(typical, 2 - max(3, len(str(typical))))
        hits = {day: cap for day in days if rows[day] > cap}
        return hits if len(hits) >= 3 else {}
    if scenario in ("empty", "stalled"):
        return dict.fromkeys(days, 0)
    sizes = {"cut": rng.uniform(0.5, 0.9), "doubled": -1, "leak": rng.uniform(0.01, 0.02) * length}
    size = sizes.get(scenario) or int(scenario[4:]) / 100
    if noise(rows, kinds) >= (0.5 if scenario == "doubled" else size) / 3:
        return {}
    depth = {day: (day - start + 1) / length if scenario == "leak" else 1 for day in days}
    return {day: round(rows[day] * (1 - size * depth[day])) for day in days}


def windows(path: Path, about: dict, count: int, seed: int) -> Iterator[Window]:
    """`count` clean windows, and about as many with a loss."""
    with path.open(newline="") as file:
        series = {date.fromisoformat(row["day"]): int(row["n"]) for row in csv.DictReader(file)}
    events = [event.split()[0].split("/") for event in about.get("left_out", [])]
    rng, country = random.Random(f"{path.stem}{seed}"), about.get("country")
    first, last = min(series), max(series)
    for scenario in ["clean"] * count + [LOSSES[i % len(LOSSES)] for i in range(count)]:
        for _ in range(8):
            start = first + DAY * rng.randint(0, (last - first).days - LENGTH + 1)
            days = [start + DAY * offset for offset in range(LENGTH)]
            rows = [series.get(day, 0) for day in days]
            kinds = classify(days, rows, country)
            if collapsed(rows, kinds) or any(
                a <= str(days[-1]) and b >= str(days[-RECENT]) for a, b in events
            ):
                continue
            edits = {} if scenario == "clean" else plant(scenario, rows, kinds, rng)
            if edits or scenario == "clean":
                counts = {day: edits.get(i, rows[i]) for i, day in enumerate(days)}
                yield Window(path.stem, country, scenario, counts, [days[i] for i in edits])
                break


def outcome(window: Window) -> tuple[bool, bool]:
    """Whether a recent alarm was raised (on the planted days, if any), and dated within a day."""
    end, planted = max(window.counts), window.planted
    now = datetime.combine(end + DAY, datetime.min.time())
    verdict = judge_days(window.counts, now, country=window.country)
    alarms = [(incident.since, incident.until or end) for incident in verdict.incidents]
    alarms += [(verdict.stale.since, end)] if verdict.stale else []
    alarms = [(since, until) for since, until in alarms if (end - until).days < RECENT]
    if not planted:
        return bool(alarms), False
    hits = [(a, b) for a, b in alarms if any(a - DAY <= day <= b + DAY for day in planted)]
    if not hits:
        return False, False
    since, _ = max(hits, key=lambda h: (sum(h[0] <= day <= h[1] for day in planted), h[0] - h[1]))
    latest = planted[-1] if window.scenario == "leak" else planted[0] + DAY
    return True, planted[0] - DAY <= since <= latest


def report(cases: list[Window], held_out: list[str]) -> None:
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    began = time.process_time()
    for window in cases:
        alarmed, dated = outcome(window)
        part = "held out" if window.series in held_out else "tuned on"
        for group in (f"series {window.series}", f"scenario {window.scenario}", f"total {part}"):
            if window.planted:
                tallies[group].update(losses=1, hits=int(alarmed), dated=int(dated))
            else:
                tallies[group].update(clean=1, false=int(alarmed))
    for group, n in sorted(tallies.items()):
        # Each kind of loss counts as often as it could be planted.
        print(
            f"{group:26} recall {n['hits'] / (n['losses'] or 1):.3f}",
            f"false alarms {n['false'] / (n['clean'] or 1):.3f}",
            f"onset {n['dated'] / (n['hits'] or 1):.3f} windows {n['losses'] + n['clean']}",
        )
    print(f"{1000 * (time.process_time() - began) / len(cases):.1f} ms of CPU a window")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--about", type=Path, help="JSON: each series' country and real collapses")
    parser.add_argument("--held-out", nargs="*", default=[], metavar="SERIES")
    parser.add_argument("--windows", type=int, default=180, help="clean windows per series")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    about = json.loads(args.about.read_text()) if args.about else {}
    cases = [
        window
        for path in sorted(args.folder.glob("*.csv"))
        for window in windows(path, about.get(path.stem, {}), args.windows, args.seed)
    ]
    if not cases:
        parser.error(f"{args.folder} holds no CSV file with a clean window")
    report(cases, args.held_out)


if __name__ == "__main__":
    main()
