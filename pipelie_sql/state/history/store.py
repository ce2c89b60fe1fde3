"""Opening the history, and its transactions and locks."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from pipelie_sql_dialects.errors import PipelieError, refuse_password

from .schema import VERSION_TABLE

DEFAULT = Path(".pipelie", "history.sqlite")
MIGRATIONS = Path(__file__).with_name("migrations")
WAIT_SECONDS = 120  # for another writer


class NoHistory(PipelieError):
    """Nothing has been recorded at this place yet."""


class History:
    """Safe to share between threads. Every failure is a `PipelieError`."""

    def __init__(self, engine: sa.Engine) -> None:
        self.engine = engine
        self.is_sqlite = engine.name == "sqlite"
        url = engine.url
        self.place = url.database if self.is_sqlite else f"{url.host or ''}/{url.database}"

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """One snapshot, which is never committed."""
        with self._connected() as db:
            snapshot = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"
            db.exec_driver_sql("BEGIN" if self.is_sqlite else snapshot)
            yield db

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """All or nothing, and one writer at a time: what it reads stays true until it ends."""
        with self._connected() as db:
            if self.is_sqlite:
                db.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                _advisory_lock(db, "write")
            yield db
            db.commit()

    @contextmanager
    def lock(self, purpose: str) -> Iterator[None]:
        """Keeps out others with the same purpose, but no writer. It ends with its process."""
        with self._connected() as db:
            if self.is_sqlite:
                from filelock import FileLock

                with FileLock(f"{self.place}.{purpose}.lock"):
                    yield
            else:
                _advisory_lock(db, purpose)
                yield

    @contextmanager
    def _connected(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as db:
                yield db
        except sa.exc.DBAPIError as error:
            reason = str(error.orig).strip().partition("\n")[0]
            if password := self.engine.url.password:
                reason = reason.replace(password, "***")
            raise PipelieError(
                f"Cannot use the history at {self.place}: {reason}. "
                "Check its disk space and permissions, or name another with --state."
            ) from None

    def version(self) -> str | None:
        with self.reading() as db:
            if not sa.inspect(db).has_table(VERSION_TABLE):
                return None
            return db.scalar(sa.select(sa.table(VERSION_TABLE, sa.column("version_num", sa.Text))))


def _advisory_lock(db: sa.Connection, purpose: str) -> None:
    key = sa.literal(zlib.crc32(f"pipelie-sql {purpose}".encode()), sa.BigInteger)
    db.execute(sa.select(sa.func.pg_advisory_xact_lock(key)))


@contextmanager
def open_history(
    url: str | os.PathLike[str] | None = None, create: bool = True, read_only: bool = False
) -> Iterator[History]:
    """The history at `--state`, brought up to date. Without `create`, it may raise `NoHistory`.

    With `read_only` nothing can change it, not even a migration.
    """
    create = create and not read_only
    address = os.fspath(url or os.environ.get("PIPELIE_STATE") or DEFAULT)
    history = History(_engine(address, create))
    if read_only and history.is_sqlite:  # on Postgres, `reading` is read-only
        sa.event.listen(history.engine, "do_connect", _open_read_only)
    try:
        version, newest = history.version(), newest_version()
        if version is None and not create:
            raise _no_history(history.place)
        if version and version > newest:
            raise PipelieError(
                f"The history at {history.place} was written by a newer pipelie-sql. Upgrade it."
            )
        if version != newest and read_only:
            raise PipelieError(
                f"The history at {history.place} was written by an older pipelie-sql. "
                "Start `pipelie-sql serve` again to bring it up to date."
            )
        if version != newest:
            _migrate(history)
        yield history
    finally:
        history.engine.dispose()


def _open_read_only(_: Any, __: Any, arguments: list[Any], keywords: dict[str, Any]) -> None:
    if not keywords.get("uri"):
        arguments[0], keywords["uri"] = f"{Path(arguments[0]).as_uri()}?mode=ro", True


def newest_version() -> str:
    """Read from the files' names, since importing Alembic takes longer than a small sweep."""
    return max(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def _migrate(history: History) -> None:
    from alembic import command
    from alembic.config import Config

    with history.lock("migrate"):
        if history.is_sqlite:
            with history._connected() as db:  # so that readers and the writer never wait
                db.exec_driver_sql("PRAGMA journal_mode = WAL")
        with history.writing() as db:
            config = Config(attributes={"connection": db})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")


def _no_history(place: object) -> NoHistory:
    return NoHistory(f"There is no history at {place}. Run `pipelie-sql sweep`, or give --state.")


def _engine(address: str, create: bool) -> sa.Engine:
    scheme, is_url, rest = address.partition("://")
    if not is_url or (scheme == "sqlite" and rest[1:] not in ("", ":memory:")):
        path = rest[1:] if is_url else address
        refuse_password(path, "--state", is_path=True)
        return _sqlite(Path(path), create)
    if scheme.partition("+")[0] not in ("postgres", "postgresql"):
        raise PipelieError(
            "--state takes sqlite:///FILE or postgresql://user:password@host:port/database."
        )
    try:
        from pipelie_sql_dialects.engines import postgres_engine
    except ImportError:
        raise PipelieError(
            'A history in Postgres needs its driver: pip install ".[postgres]" '
            "in a clone of pipelie-sql."
        ) from None
    return postgres_engine(address, pool_pre_ping=True)


def _sqlite(path: Path, create: bool) -> sa.Engine:
    if not path.exists():
        if not create:
            raise _no_history(path)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if path == DEFAULT:
                path.with_name(".gitignore").write_text("*\n")
        except OSError as error:
            raise PipelieError(
                f"Cannot create the history {path}: {error.strerror}. Name another with --state."
            ) from None
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path)),
        connect_args={"timeout": WAIT_SECONDS, "isolation_level": None},  # we say BEGIN ourselves
    )

    @sa.event.listens_for(engine, "connect")
    def prepare(connection: sa.engine.interfaces.DBAPIConnection, _: object) -> None:
        for setting in ("foreign_keys = ON", "synchronous = NORMAL"):
            connection.cursor().execute(f"PRAGMA {setting}")

    return engine
