"""The home's one settings file, `config.toml`. `XINHU_*` variables override it."""

from xinhu.settings.file import SettingsFile, describe_invalid, portable
from xinhu.settings.schema import (
    DEFAULT_MODEL,
    LOCAL_DATABASE,
    NO_MODEL,
    EncoderSettings,
    FeelingSettings,
    HeartbeatSettings,
    LlmSettings,
    Settings,
    VisualsSettings,
    VoiceSettings,
    flatten,
    without_passwords,
)

__all__ = [
    "DEFAULT_MODEL",
    "LOCAL_DATABASE",
    "NO_MODEL",
    "EncoderSettings",
    "FeelingSettings",
    "HeartbeatSettings",
    "LlmSettings",
    "Settings",
    "SettingsFile",
    "VisualsSettings",
    "VoiceSettings",
    "describe_invalid",
    "flatten",
    "portable",
    "without_passwords",
]
