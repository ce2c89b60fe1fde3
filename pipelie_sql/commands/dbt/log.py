"""dbt's log: its files, and whether it shows a build that left no results."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pipelie_sql_dialects.errors import PipelieError

from .artifacts import BUILDING, DbtRun

_COMMANDS = (
    *BUILDING,
    *("clean", "clone", "compile", "debug", "deps", "docs", "init", "list", "ls", "parse"),
    *("run-operation", "show", "source", "test"),
)
_HEADER = re.compile(r"={30} \S+ \| ([\w-]+) ={30}")
_ARGUMENT = r"running dbt with arguments \{.*'%s': (['\"])(.*?)\1[,}]"
_TYPED, _TARGET_PATH = (re.compile(_ARGUMENT % n) for n in ("invocation_command", "target_path"))
_ENDED = re.compile(r"Command `[^`]*?([\w-]+)` (?:succeeded|failed) at")
_ERROR = re.compile(r"^(?:Compilation|Database|Dependency|Parsing|Runtime) Error\b", re.MULTILINE)
_AT_WORK = re.compile(r"Encountered an error|Concurrency: \d")


@dataclass
class _Invocation:
    id: str
    typed: str | None = None  # the command on its command line
    ended: str | None = None  # the command by its last line, also right for dbt as a library
    target_path: str | None = None
    error: str | None = None  # only the kind, since the text can quote a row or a profile
    did_work: bool = False  # it failed, or began to run nodes

    def read(self, line: str) -> None:
        if found := _TYPED.search(line):
            self.typed = next((word for word in found[2].split() if word in _COMMANDS), None)
        if (found := _TARGET_PATH.search(line)) and found[2] != "None":
            self.target_path = found[2]
        if found := _ENDED.search(line):
            self.ended = self.ended or found[1]
        if found := _ERROR.search(line):
            self.error = found[0]
        self.did_work |= bool(_AT_WORK.search(line))

    def may_build_into(self, run: DbtRun) -> bool:
        """Whether this may be a build into the run's folder. Only a debug log names the command."""
        own = run.arguments.get("target_path")
        if self.target_path != own and (self.typed or self.ended):
            folder = run.folder / (self.target_path or run.setting("target-path", "target"))
            if folder.resolve() != run.artifacts.resolve():
                return False
        command = self.ended or self.typed
        return command in BUILDING if command else self.did_work


def log_files(run: DbtRun, log_path: Path | None) -> list[list[Path]]:
    """The files of each folder that may hold the run's log, oldest first."""
    usual = [run.arguments.get("log_path"), run.folder / run.setting("log-path", "logs")]
    folders = {Path(folder).resolve() for folder in ([log_path] if log_path else usual) if folder}
    listed = (sorted(folder.glob("dbt.log*"), reverse=True) for folder in sorted(folders))
    return [files for files in listed if files]


def refuse_stale(run: DbtRun, log_path: Path | None) -> None:
    """Raise if dbt may have begun a later build, since a dead one leaves the old results."""
    seen: set[str] = set()
    for files in log_files(run, log_path):
        invocations = _invocations(files, run.invocation_id)
        seen |= invocations.keys()
        later = [each for each in invocations.values() if each.id != run.invocation_id]
        if run.invocation_id not in invocations:  # with no dates, only the last is surely later
            later = later[-1:] if files[-1].stat().st_mtime > run.written else []
        if dead := next((each for each in reversed(later) if each.may_build_into(run)), None):
            cause = (
                f"It ended with a {dead.error}" if dead.error else "It was killed, or still runs"
            )
            raise PipelieError(
                f"A later `dbt {dead.ended or dead.typed or '...'}` wrote no results, so those in "
                f"{run.artifacts} are of an earlier run. {cause}: see {files[-1]}, and build again."
            )
    if run.later_invocation and run.later_invocation not in seen:
        raise PipelieError(
            f"dbt has run since it wrote the results in {run.artifacts}, and no log says whether "
            "that was a build that died. Give --log-path, or build again."
        )


def _invocations(files: Iterable[Path], first: str) -> dict[str, _Invocation]:
    """In order, from the `first` on if that is there. Text and JSON may alternate in one file."""
    found: dict[str, _Invocation] = {}
    current = ""
    for invocation_id, line in _lines(files):
        current = invocation_id or current
        if current == first and first not in found:
            found.clear()
        if current not in found:
            found[current] = _Invocation(current)
        if current != first:
            found[current].read(line)
    found.pop("", None)
    return found


def _lines(files: Iterable[Path]) -> Iterator[tuple[str | None, str]]:
    """Each line outside the workers' threads, with its invocation where it names one."""
    for file in files:
        with file.open(encoding="utf-8", errors="replace") as log:
            for line in log:
                if line.startswith('{"data"') and "MainThread" in line:
                    with suppress(ValueError, KeyError):
                        info = json.loads(line)["info"]
                        yield info["invocation_id"], info["msg"]
                elif header := _HEADER.match(line):
                    yield header[1], ""
                elif "[MainThread]" in line or _ERROR.match(line):
                    yield None, line
