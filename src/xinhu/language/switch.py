"""`xinhu off` and `xinhu on`, typed as a message. A hook loads this, so it imports nothing else."""

import re

# Whatever follows "off" was meant to be unheard. "xinhu on Windows is slow" is no command.
# The DSH bundle's events.js has the same pattern, since a pause must hold without Python.
_SWITCH = re.compile(r"\s*/?xinhu\s+(?:(off)(?![a-z0-9_-])|on[ \t.!。！]*(?:\n|\r|\Z))", re.IGNORECASE)


def pause_set_by(message: str) -> bool | None:
    """None if the message is no such command."""
    return bool(switch[1]) if (switch := _SWITCH.match(message)) else None
