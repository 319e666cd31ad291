"""Connecting, noticing a lost connection, and saying what went wrong."""

import json
import re
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.types.string import StrDumperUnknown
from sqlalchemy import URL, Engine, create_engine, event
from sqlalchemy.exc import DisconnectionError

from xinhu.store.backend import WAIT_SECONDS

# The URL's own parameters beat these. Without them, a server that has vanished is waited for a quarter of an hour.
_DEFAULTS = {
    "application_name": "xinhu",
    "connect_timeout": "3",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "25000",
}
# The server's own probes free the write lock of a machine that has vanished. A plan to scan a table, made while
# that was small, would be kept all through an import that makes it large.
_SESSION = f"""
    SET lock_timeout = '{WAIT_SECONDS}s'; SET jit = off; SET enable_seqscan = off;
    SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'
"""
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_NUL_IN_JSON = re.compile(r"(\\\\)|\\u0000")
_REACH = "Check that the server is running, and the `database_url` setting."
# By SQLSTATE, or by its class.
_ADVICE = {
    "25006": "It is read-only. Give `database_url` the primary server.",
    "3F000": "Its role needs to own the database, or a schema on its search path.",
    "42501": "Its role needs to own the database, or a schema on its search path.",
    "42P07": "It holds another program's tables. Give Xinhu a database or a schema of its own.",
    "53100": "The server's disk is full. Free some space and try again; nothing stored earlier is lost.",
    "55P03": "Another program is holding it. End that program's transaction and try again.",
    "08": _REACH,
    "57": _REACH,
    "": _REACH,
}


class _Text(StrDumperUnknown):
    """PostgreSQL refuses NUL and lone surrogates, even in a text that is only looked for."""

    def dump(self, obj: str) -> Buffer | None:
        return super().dump(_storable(obj))


def engine_for(url: URL) -> Engine:
    engine = create_engine(
        url.set(drivername="postgresql+psycopg", query={**_DEFAULTS, **url.query, "client_encoding": "utf8"}),
        # A read then costs one round trip, not three.
        connect_args={"autocommit": True},
        json_serializer=_json,
        use_native_hstore=False,
        hide_parameters=True,
        pool_use_lifo=True,
        max_overflow=-1,
    )
    event.listen(engine, "connect", _configure)
    event.listen(engine, "checkout", _require_open)
    return engine


def reason_and_advice(cause: BaseException | None) -> str:
    """Only the first line of the server's message, since its details may quote a row."""
    state = getattr(cause, "sqlstate", None) or ""
    reason = " ".join(str(cause).partition("\n")[0].split())
    return f"({reason}). {_ADVICE.get(state) or _ADVICE.get(state[:2], 'See the log of the server.')}"


def _configure(connection: psycopg.Connection, _record: object) -> None:
    connection.adapters.register_dumper(str, _Text)
    connection.execute(_SESSION)


def _require_open(connection: psycopg.Connection, *_pooled: object) -> None:
    """A server that has stopped left a farewell and then the stream's end. Reading both costs no round trip."""
    try:
        connection.pgconn.consume_input()
        connection.pgconn.consume_input()
    except psycopg.OperationalError as error:
        raise DisconnectionError from error


def _storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def _json(value: Any) -> str:
    """The server would store an escaped NUL, and then fail every query that looks into that column."""
    return _NUL_IN_JSON.sub(lambda found: found[1] or "\ufffd", _storable(json.dumps(value, ensure_ascii=False)))
