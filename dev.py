"""Set up `.venv` in a fresh clone, then run the demo or the tests. Needs only Python 3.11+.

python3 dev.py demo
python3 dev.py test [PYTEST ARGUMENT...]
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PROGRAMS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")


def set_up(extras: str) -> None:
    """Install the project, unless it is installed from this very pyproject.toml."""
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + extras.encode()).hexdigest()
    done = PROGRAMS.parent / f"installed-{digest[:12]}"
    if done.exists():
        return
    print(f"Installing into {PROGRAMS.parent} ...", file=sys.stderr)
    if not any(PROGRAMS.glob("pip*")):  # made again by another Python, it would be half of each
        venv.create(PROGRAMS.parent, with_pip=True)
    install = [PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--editable", f".{extras}"]
    subprocess.run(install, cwd=ROOT, check=True)
    done.touch()


def main() -> int:
    if sys.hexversion < 0x030B0000:
        sys.exit("pipelie-sql needs Python 3.11 or later.")
    job, arguments = sys.argv[1:2], sys.argv[2:]
    if job == ["demo"]:
        set_up("")
        return subprocess.call([PROGRAMS / "pipelie-sql", "demo", *arguments])
    if job == ["test"]:
        set_up("[dev]")
        return subprocess.call([PROGRAMS / "pytest", "-n", "auto", *arguments], cwd=ROOT)
    sys.exit(__doc__)


if __name__ == "__main__":
    sys.exit(main())
