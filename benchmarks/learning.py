"""What a model learnt from marked alarms does to false alarms and recall, on real daily counts.

The windows are those of `volume_windows`. An alarm on planted days is marked real, and any other
recent alarm expected.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time
from pathlib import Path

from benchmarks.volume_windows import RECENT, Window, windows
from pipelie_sql.checks.freshness import stale_finding
from pipelie_sql.checks.registry import stored_finding
from pipelie_sql.checks.shared.arrivals import volume_chart
from pipelie_sql.checks.volume import volume_findings
from pipelie_sql.commands.learn.features import Features, features
from pipelie_sql.commands.learn.fitting import fit
from pipelie_sql.commands.learn.model import Classifier
from pipelie_sql.commands.learn.trial import HELD_OUT, try_model
from pipelie_sql.series import Verdict, judge_days
from pipelie_sql.series.calendar import DAY
from pipelie_sql.state.history.alarms import EXPECTED, REAL, Alarm


@dataclass
class Case:
    series: str
    scenario: str
    end: str
    alarms: list[Alarm]  # as a sweep keeps them: as first and as last seen
    mornings: list[list[Features | None]]  # of each alarm: all known sightings, oldest first
    model: Classifier | None = None

    def kept(self, when: slice) -> list[Alarm]:
        """The alarms that the model leaves on at least one of these mornings."""
        return [
            alarm
            for alarm, mornings in zip(self.alarms, self.mornings, strict=True)
            if not all(seen and self.model.demotes(seen) for seen in mornings[when])
        ]


def sightings(window: Window, end: date) -> list[dict]:
    """What a sweep on the morning after `end` says of the window's recent days."""
    counts = {day: rows for day, rows in window.counts.items() if day <= end}
    verdict = judge_days(counts, datetime.combine(end + DAY, time()), country=window.country)
    return _recent(window, verdict)


def _recent(window: Window, verdict: Verdict) -> list[dict]:
    end, found = max(verdict.actual), []
    for finding in [*volume_findings(verdict, None), stale_finding(verdict, None, True)]:
        until = date.fromisoformat(finding.until) if finding and finding.until else end
        if finding and finding.severity != "info" and (max(window.counts) - until).days < RECENT:
            since = date.fromisoformat(finding.since)
            is_real = any(since - DAY <= day <= until + DAY for day in window.planted)
            mark, chart = REAL if is_real else EXPECTED, volume_chart(verdict)
            found.append({"finding": finding.to_dict(), "mark": mark, "chart": chart})
    return found


def record(window: Window, last: list[dict]) -> dict:
    """A window as the cache holds it: each alarm of its last morning, after earlier sightings."""
    end, alarms = max(window.counts), []
    for alarm in last:
        finding, earlier = alarm["finding"], []
        day = max(date.fromisoformat(finding["since"]), end - RECENT * DAY)
        may_go = features(stored_finding(finding), alarm["chart"]) is not None
        # To save time, a real loss is followed only until it is first seen.
        while may_go and day < end and not (earlier and alarm["mark"] == REAL):
            earlier += [
                seen
                for seen in sightings(window, day)
                if (seen["finding"]["code"], seen["mark"]) == (finding["code"], alarm["mark"])
                and (seen["finding"]["until"] or str(day)) >= finding["since"]
            ]
            day += DAY
        alarms.append([*earlier, alarm])
    return {"case": [window.series, window.scenario, str(end)], "alarms": alarms}


def as_case(stored: dict) -> Case:
    case = Case(*stored["case"], [], [])
    at = datetime.fromisoformat(case.end).replace(tzinfo=UTC)
    for days in stored["alarms"]:
        seen = [features(stored_finding(day["finding"]), day["chart"]) for day in days]
        kept = [*seen[:-1][:1], seen[-1]]
        finding, mark = days[-1]["finding"], days[-1]["mark"]
        case.alarms.append(
            Alarm(case.series, at, at, finding, kept if all(kept) else [], mark=mark)
        )
        case.mornings.append(seen)
    return case


def demoted(train: list[Case], test: list[Case]) -> list[Case]:
    model = fit([alarm for case in train for alarm in case.alarms])
    return [replace(case, model=model) for case in test]


def on_other_series(cases: list[Case]) -> Iterator[Case]:
    """Each series is judged by a model, and a threshold, from the others."""
    for series in sorted({case.series for case in cases}):
        others = [case for case in cases if case.series != series]
        yield from demoted(others, [case for case in cases if case.series == series])


def by_time(cases: list[Case]) -> tuple[list[Case], list[Case]]:
    """Each series' earlier and later windows. No day is recent in both."""
    earlier, later = [], []
    for series in sorted({case.series for case in cases}):
        own = sorted((case for case in cases if case.series == series), key=lambda c: c.end)
        cut = date.fromisoformat(own[int((1 - HELD_OUT) * len(own))].end)
        earlier += [case for case in own if case.end <= str(cut - RECENT * DAY)]
        later += [case for case in own if case.end >= str(cut)]
    return earlier, later


def line(title: str, cases: list[Case]) -> str:
    losses = [case for case in cases if case.scenario != "clean"]
    clean = [case for case in cases if case.scenario == "clean"]

    def outcome(raised: Callable[[Case], list[Alarm]]) -> str:
        hits = sum(any(alarm.mark == REAL for alarm in raised(case)) for case in losses)
        return f"{hits / (len(losses) or 1):.4f} {sum(bool(raised(case)) for case in clean):3}"

    return (
        f"{title:26} rules {outcome(lambda case: case.alarms)}   "
        f"last morning {outcome(lambda case: case.kept(slice(-1, None)))}   "
        f"any morning {outcome(lambda case: case.kept(slice(None)))}   "
        f"of {len(losses)} with a loss and {len(clean)} clean"
    )


def report(cases: list[Case]) -> None:
    print("Recall, and clean windows with an alarm:")
    held_out = list(on_other_series(cases))
    for part in ("series", "scenario"):
        for name in sorted({getattr(case, part) for case in cases}):
            print(line(f"{part} {name}", [c for c in held_out if getattr(c, part) == name]))
    print(line("other series", held_out))
    earlier, later = by_time(cases)
    print(line("same series, later", demoted(earlier, later)))
    marked = sorted((a for case in cases for a in case.alarms), key=lambda a: a.first_at)
    print("as `train` splits all marks:", try_model(marked)[1].to_dict())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--about", type=Path, help="JSON: each series' country and real collapses")
    parser.add_argument("--windows", type=int, default=270, help="clean windows per series")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cache", type=Path, help="the alarms: read if it exists, else written")
    args = parser.parse_args()
    if args.cache and args.cache.exists():
        records = json.loads(args.cache.read_text())
    else:
        about = json.loads(args.about.read_text()) if args.about else {}
        records = [
            record(window, sightings(window, max(window.counts)))
            for path in sorted(args.folder.glob("*.csv"))
            for window in windows(path, about.get(path.stem, {}), args.windows, args.seed)
        ]
        if not records:
            parser.error(f"{args.folder} holds no CSV file with a clean window")
        if args.cache:
            args.cache.write_text(json.dumps(records))
    report([as_case(stored) for stored in records])


if __name__ == "__main__":
    main()
