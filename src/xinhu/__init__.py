"""One local mind for a person's AI agents."""

from importlib import import_module

# A process that is started for every prompt cannot afford to load `typing`, let alone the engine.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from xinhu.errors import XinhuError
    from xinhu.mind import Mind
    from xinhu.values import Context, Hit, Memory, Message, Recall
    from xinhu.values.temper import Option

__all__ = ["Context", "Hit", "Memory", "Message", "Mind", "Option", "Recall", "XinhuError"]

_MODULES = {"Mind": "xinhu.mind", "Option": "xinhu.values.temper", "XinhuError": "xinhu.errors"}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'xinhu' has no attribute {name!r}")
    return getattr(import_module(_MODULES.get(name, "xinhu.values")), name)
