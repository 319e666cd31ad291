"""Where a request comes from: its workspace, its mind, and whether Xinhu is present there."""

import re
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from xinhu.errors import InputError, NotFoundError
from xinhu.memory import roots
from xinhu.paths import StrPath
from xinhu.settings import Settings
from xinhu.store import directory, marks
from xinhu.store.database import Database
from xinhu.store.directory import Entry, Workspace
from xinhu.store.feed import UNKNOWN, View
from xinhu.values import require_name

_MIND_NAME = re.compile(r"\w[\w-]{0,63}")
_HOME_OF = "home of the folder "


def mind_name(name: str) -> str:
    """Names are folder names too, and some file systems ignore case."""
    if not isinstance(name, str) or not _MIND_NAME.fullmatch(name):
        raise InputError("A mind's name is 1 to 64 letters, digits, hyphens or underscores.")
    return name.lower()


@dataclass(frozen=True, slots=True)
class Place:
    view: View
    mind: str
    revision: int
    paused: bool
    absence: str | None
    """Why nothing is captured or injected here, or None where Xinhu is present."""
    excluded: Sequence[str] = ()

    @property
    def exists(self) -> bool:
        return UNKNOWN not in (self.view.mind, self.view.workspace)


class Locator:
    """A folder and, optionally, a named mind. Bindings are looked up each time, as any process may change them."""

    def __init__(self, database: Database, folder: StrPath | None, mind: str | None) -> None:
        try:
            self.folder = roots.canonical(folder or Path.cwd())
            self.folder.encode()
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(f"The workspace is not a usable folder name: {error}") from error
        self.root = roots.root_of(self.folder)
        self._database = database
        self._mind = None if mind is None else mind_name(mind)

    def locate(self, settings: Settings, session: str | None = None, *, create: bool = False) -> Place:
        entry = self._entry(session)
        if entry.workspace_key == UNKNOWN and self._recognise_move():
            entry = self._entry(session)
        if create and UNKNOWN in (entry.mind_key, entry.workspace_key):
            self._register(session)
            entry = self._entry(session)
        view = View(entry.mind_key, entry.workspace_key)
        if create:
            self._note_fingerprint(view, entry)
        return Place(
            view, entry.mind, entry.revision, bool(entry.paused), self._absence(settings, entry), settings.exclude
        )

    def _note_fingerprint(self, view: View, entry: Entry) -> None:
        """A project may get its first commit, or its origin, long after its first memory."""
        fingerprint = roots.fingerprint_of(self.root)
        if fingerprint and fingerprint != entry.fingerprint:
            self.choose_for_workspace(view, fingerprint=fingerprint)

    def choose_for_workspace(self, view: View, **choices: object) -> None:
        with self._database.write() as connection:
            directory.change_workspace(connection, view.workspace, **choices)

    def choose_for_session(self, session: str, **choices: object) -> None:
        with self._database.write() as connection:
            directory.choose_for_session(connection, require_name(session, "session"), **choices)

    def inherit_choices(self, parent: str | None, child: str) -> None:
        """A fork of a paused or bound session must not write where its parent would not."""
        if parent is not None:
            with self._database.write() as connection:
                directory.copy_session_choices(connection, parent, child)

    def _entry(self, session: str | None) -> Entry:
        if session is not None:
            require_name(session, "session")
        with self._database.read() as connection:
            return directory.look_up(connection, self.root, self._mind, session)

    def _absence(self, settings: Settings, entry: Entry) -> str | None:
        if any(roots.is_within(folder, settings.exclude) for folder in (self.folder, self.root)):
            return "this folder is in the `exclude` setting"
        if entry.claimed is False:
            return "this workspace was released (`xinhu workspace claim` brings Xinhu back)"
        if settings.presence == "claimed" and not entry.claimed:
            return "this workspace is not claimed (`xinhu workspace claim` claims it)"
        return None

    def _register(self, session: str | None) -> None:
        with self._database.write() as connection:
            entry = directory.look_up(connection, self.root, self._mind, session)
            if entry.mind_key == UNKNOWN:
                directory.add_mind(connection, entry.mind)
            if entry.workspace_key == UNKNOWN:
                directory.add_workspace(connection, self.root)
                self._note_home(connection)

    def _recognise_move(self) -> bool:
        """Only a workspace whose folders are all gone can have moved here: a second clone is a workspace of its own."""
        with self._database.read() as connection:
            known = directory.all_workspaces(connection)
        vanished = [item for item in known if item.fingerprint and not any(Path(path).exists() for path in item.paths)]
        matches = [item for item in vanished if item.fingerprint == roots.fingerprint_of(self.root)]
        if len(matches) != 1:
            return False
        with self._database.write() as connection:
            if directory.look_up(connection, self.root, None, None).workspace_key == UNKNOWN:
                # A folder that is not here may be another machine's, where it has not moved at all.
                homes = {path: marks.get(connection, _HOME_OF + path) for path in matches[0].paths}
                theirs = [path for path, home in homes.items() if home not in (None, self._home)]
                directory.move_workspace(connection, matches[0].key, [*theirs, self.root])
                self._note_home(connection)
        return True

    @property
    def _home(self) -> str:
        return f"{socket.gethostname()} {self._database.home}"

    def _note_home(self, connection: Connection) -> None:
        marks.put(connection, _HOME_OF + self.root, self._home if self._database.is_shared else None)


def merge(database: Database, source: str, target: str) -> None:
    with database.write() as connection:
        known = directory.all_workspaces(connection)
        first, second = _named(known, source), _named(known, target)
        if first.key == second.key:
            raise InputError("Those are already one workspace.")
        directory.merge_workspaces(connection, first, second)


def _named(known: list[Workspace], name: str) -> Workspace:
    by_id = {workspace.id: workspace for workspace in known}
    by_path = {path: workspace for workspace in known for path in workspace.paths}
    found = by_id.get(name) or by_path.get(name) or by_path.get(roots.root_of(roots.canonical(name)))
    if found is None:
        raise NotFoundError(f"No workspace has the id or folder {name!r}. `xinhu workspace list` shows them.")
    return found
