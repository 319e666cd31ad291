"""`xinhu off` and `xinhu on`, typed as a message. A hook loads this, so it imports nothing else."""

import re

# Whatever follows "off" was meant to be unheard. "xinhu on Windows is slow" is no command.
_SWITCH = re.compile(r"\s*/?xinhu\s+(?:(off)(?![\w-])|on[ \t.!。！]*(?:\n|\r|\Z))", re.IGNORECASE | re.ASCII)


def pause_set_by(message: str) -> bool | None:
    """None if the message is no such command."""
    return bool(switch[1]) if (switch := _SWITCH.match(message)) else None
