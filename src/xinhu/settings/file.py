"""Reading and changing `config.toml`."""

import tomllib
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import SecretStr, ValidationError
from tomlkit.exceptions import TOMLKitError

from xinhu.errors import InputError
from xinhu.paths import write_private
from xinhu.settings.schema import LOCAL_DATABASE, Settings, VoiceSettings, without_passwords

_MEND = "Correct it, or move it away to go back to the defaults."


class SettingsFile:
    """The current settings, read again whenever the file changes.

    A file that breaks while Xinhu runs leaves the last good settings in force, with `problem` set. At a start there
    are none to keep, and defaults could capture an excluded folder, so it is an error.
    """

    def __init__(self, home: Path) -> None:
        self.path = home / "config.toml"
        self.problem: str | None = None
        self._stamp = self._read_stamp()
        self._settings = self._validate(self._read())

    @property
    def current(self) -> Settings:
        stamp = self._read_stamp()
        if stamp != self._stamp:
            try:
                self._settings, self.problem = self._validate(self._read()), None
            except InputError as error:
                self.problem = f"{error} The last good settings are in use."
            self._stamp = stamp
        return self._settings

    def save(self, key: str, value: object) -> None:
        """Set one dotted key, keeping the file's comments."""
        if key == "voice.command":
            raise InputError(f"`voice.command` runs a program, so only your own edit of {self.path} sets it.")
        document = self._read()
        *sections, name = key.split(".")
        table: Any = document
        for section in sections:
            table = table.setdefault(section, tomlkit.table())
            if not isinstance(table, dict):
                raise InputError(f"There is no setting `{key}`. `xinhu config` lists them.")
        table[name] = value
        self._validate(document)
        write_private(self.path, tomlkit.dumps(document))

    def _read_stamp(self) -> tuple[int, ...] | None:
        try:
            status = self.path.stat()
        except FileNotFoundError, NotADirectoryError:
            return None
        return status.st_mtime_ns, status.st_size, status.st_ino

    def _read(self) -> tomlkit.TOMLDocument:
        try:
            text = self.path.read_text(encoding="utf-8-sig") if self.path.exists() else ""
            # tomllib says better what is wrong; tomlkit keeps the comments.
            tomllib.loads(text)
            return tomlkit.parse(text)
        except (ValueError, RecursionError, TOMLKitError, OSError) as error:
            raise InputError(f"{self.path} cannot be read as UTF-8 TOML: {error}. {_MEND}") from error

    def _validate(self, document: tomlkit.TOMLDocument) -> Settings:
        values = document.unwrap()
        # BaseSettings would take a key such as `_env_file` as an instruction.
        if unknown := values.keys() - Settings.model_fields.keys():
            raise InputError(f"{self.path}: there is no setting `{min(unknown)}`. `xinhu config` lists them.")
        try:
            settings, command = Settings(**values), VoiceSettings.model_validate(values.get("voice", {})).command
        except ValueError as error:
            cause = describe_invalid(error) if isinstance(error, ValidationError) else error
            raise InputError(f"{self.path} or a XINHU_* variable: {cause}.") from error
        # Not even a variable may name a program to run.
        if settings.voice.command != command:
            settings = settings.model_copy(update={"voice": settings.voice.model_copy(update={"command": command})})
        # Or a throw-away home would write into the database that the environment names for the real one.
        is_local = values.get("database_url") == LOCAL_DATABASE
        return settings.model_copy(update={"database_url": SecretStr(LOCAL_DATABASE)}) if is_local else settings


def portable(path: Path) -> bytes:
    """A settings file as a backup may hold it: without its database, and without a password even in a comment."""
    try:
        document = tomlkit.parse(path.read_text(encoding="utf-8-sig"))
    except TOMLKitError, UnicodeDecodeError:
        return b"# These settings could not be read, and were left out.\n"
    document.pop("database_url", None)
    lines = tomlkit.dumps(document).splitlines(keepends=True)
    return "".join(without_passwords(line) if "postgres" in line else line for line in lines).encode()


def describe_invalid(error: ValidationError) -> str:
    """Name each refused field without repeating its value, which may be a secret."""
    return "; ".join(
        f"`{'.'.join(map(str, item['loc']))}`: {item['msg']}" if item["loc"] else item["msg"]
        for item in error.errors(include_input=False)[:5]
    )
