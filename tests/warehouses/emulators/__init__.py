"""Stand-ins for the cloud warehouses, each in an environment of its own, on loopback."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from devtools.environments import QUIET, ROOT, environment
from tests.warehouses.base import missing
from tests.warehouses.emulators.vetting import vet_all


def python_3_13():
    """One on the PATH, under pyenv, or else from conda-forge."""
    installed = ROOT / "python-3.13"
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    found = [shutil.which("python3.13"), *sorted(pyenv.glob("versions/3.13*/bin/python3.13"))]
    for python in filter(None, found):
        if subprocess.run([python, "-V"], capture_output=True).returncode == 0:  # a shim may fail
            return str(python)
    ROOT.mkdir(parents=True, exist_ok=True)
    with FileLock(ROOT / "python-3.13.lock"):
        if not (installed / "bin/python").exists():
            if not shutil.which("micromamba"):
                missing("The emulators need python3.13 on the PATH, or micromamba to fetch it.")
            create = ["micromamba", "create", "-qy", "-p", installed, "-c", "conda-forge"]
            subprocess.run([*create, "python=3.13"], check=True)
    return str(installed / "bin/python")


@contextmanager
def _serving(engine, packages):
    """Yields the port, and at the end vets each query that was sent there.

    The port is open before the server is up, so the first request just waits.
    """
    python = environment(engine, packages, python_3_13()) / "python"
    with tempfile.TemporaryDirectory() as home:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            port, handle = listener.getsockname()[1], listener.fileno()
            server = subprocess.Popen(
                [python, "-Wignore", Path(__file__).with_name(f"serve_{engine}.py"), str(handle)],
                cwd=home,
                env=os.environ | QUIET | {"DATA_DIR": home},
                stdin=subprocess.PIPE,
                pass_fds=[handle],
            )
        with server:
            try:
                yield port
            finally:
                server.kill()
        if (log := Path(home, "queries.jsonl")).exists():
            vet_all(engine, map(json.loads, log.read_text().splitlines()))


def local_bigquery():
    """The launchers replace private functions, so the versions are pinned."""
    return _serving("bigquery", ["local-bigquery==0.4.0"])


def fakesnow():
    packages = ["fakesnow[server]==0.12.1", "snowflake-connector-python<5", "sqlglot[c]"]
    return _serving("snowflake", packages)
