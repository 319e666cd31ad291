"""The persona card: a Markdown file in the home that only a person edits."""

from importlib.resources import files
from pathlib import Path

from xinhu.errors import InputError
from xinhu.paths import write_private
from xinhu.values import Language


def card_path(home: Path, mind: str) -> Path:
    # The prefix keeps a mind named "con" or "nul" from being a device on Windows.
    return home / "personas" / f"mind-{mind}.md"


def read_card(home: Path, mind: str, language: Language) -> str:
    """The mind's card. The default one is written out first if there is none, so that there is a file to edit."""
    path = card_path(home, mind)
    try:
        if not path.exists():
            write_private(path, (files("xinhu.persona") / "cards" / f"{language}.md").read_text(encoding="utf-8"))
        return path.read_text(encoding="utf-8-sig").strip()
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"The persona card {path} cannot be read ({error}). Save it as UTF-8.") from error
