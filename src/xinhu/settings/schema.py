"""Every setting, with its default and its meaning."""

import locale
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from xinhu.values import Language

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NO_MODEL = "none"
LOCAL_DATABASE = "local"
# With a second `@`, a part of the password would be taken for the host, and be named in errors.
_DATABASE_URL = re.compile(
    r"postgres(?:ql)?(?:\+psycopg)?://(?:[^:/@\s]*(?::[^@\s]*)?@)?"
    r"(?:[\w.-]*|\[[0-9a-fA-F:.]+\])(?::[0-9]{1,5})?(?:/[^?@\s]*)?(?:\?[^@\s]*)?"
)
_PASSWORD = re.compile(r"(://[^:/\s]*:)\S*(?=@)|([?&]\w*(?:password|secret|key)=)[^&\s]*", re.IGNORECASE)


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class EncoderSettings(_Section):
    model: str = Field(
        DEFAULT_MODEL, min_length=1, description='A hub id, a folder, a model of `url`, or "none" for words only.'
    )
    hub: str = Field("", description="Where models are downloaded. Empty: `HF_ENDPOINT`, else huggingface.co.")
    download: bool = Field(True, description="Fetch a missing model when it is first needed.")
    url: str = Field("", description="The base URL of an OpenAI-compatible embeddings API. Your text is sent to it.")
    key_variable: str = Field("", description="The environment variable that holds the key for `url`.")


_NO_ENCODER = EncoderSettings(model=NO_MODEL)


class FeelingSettings(_Section):
    enabled: bool = Field(True, description="Appraise messages, keep a mood, and hint at a tone.")
    reflexes: bool = Field(True, description="Let the user's messages also move energy, focus and intimacy.")
    scope: Literal["global", "workspace"] = Field(
        "global", description="One state for the mind, or one for each workspace."
    )


class LlmSettings(_Section):
    enabled: bool = Field(False, description="Let a language model sharpen rules, summaries and contradictions.")
    url: str = Field("", description="The base URL of an OpenAI-compatible chat API. Empty: the host's own model.")
    model: str = Field("", description="The model of `url`, or of the host's provider. Empty: the host's choice.")
    key_variable: str = Field("", description="The environment variable that holds the key for `url`.")
    daily_tokens: int = Field(50_000, ge=0, description="The most that it may use in a day.")


class PetSettings(_Section):
    enabled: Literal["auto", "on", "off"] = Field(
        "auto", description='"auto" serves any pet, and offers the `companion` tool once dsh-pet is found; "on" always.'
    )
    autonomy: bool = Field(True, description="Let a strong feeling make the pet act by itself.")
    speaks: bool = Field(True, description="Give dsh-pet lines to say unprompted.")
    menu: bool = Field(True, description="Add a group to dsh-pet's menu.")
    url: str = Field("", description="A dsh-pet that runs by itself, such as http://127.0.0.1:3080. Empty: DSH's.")
    key_variable: str = Field("", description="The environment variable that holds that pet's token.")
    name: str = Field("main", description="Which of dsh-pet's pets.")
    mind: str = Field("main", description="The mind that dsh-pet shows.")


class HeartbeatSettings(_Section):
    thoughts: bool = Field(
        True, description="Write a thought in each idle spell, while a pet or the dashboard is open."
    )
    idle_minutes: float = Field(10, ge=0, description="The silence after which it does.")
    speak_up: bool = Field(True, description="Bring up a due promise, a reminder or a contradiction there.")
    cooldown_minutes: float = Field(90, ge=0, description="The least time between two of those.")
    quiet_from: int = Field(23, ge=0, le=23, description="The hour from which nothing speaks or acts unprompted.")
    quiet_until: int = Field(8, ge=0, le=23, description="The hour at which that ends. The same hour: never quiet.")


class VisualsSettings(_Section):
    provider: Literal["offline", "openai", "dashscope", "comfyui"] = Field(
        "offline", description="Who makes a pet's pictures."
    )
    url: str = Field("", description="Its base URL. Empty: the provider's usual one.")
    model: str = Field("", description="Its model. Empty: gpt-image-2.6-flare, or wan2.2-t2i-flash.")
    key_variable: str = Field("", description="The environment variable that holds its key.")
    workflow: str = Field("", description="For ComfyUI, the whole path of a workflow in the API's format.")
    character: str = Field("a small round water spirit", description="Who is in the picture, as a prompt.")
    daily_cap: int = Field(20, ge=0, description="The most pictures in a day.")
    timeout_seconds: float = Field(600, gt=0, le=86_400, description="How long one may take.")


class VoiceSettings(_Section):
    command: list[str] = Field([], description="A program and its arguments. Only an edit of config.toml sets it.")
    url: str = Field("", description="Or the base URL of an OpenAI-compatible speech API.")
    model: str = Field("", description="The model of `url`.")
    name: str = Field("", description="The voice of `url`.")
    key_variable: str = Field("", description="The environment variable that holds the key for `url`.")
    timeout_seconds: float = Field(120, gt=0, le=300, description="How long a line may take.")


class ServiceSettings(_Section):
    idle_seconds: float = Field(300, gt=0, description="How long a service outlives its last host.")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="XINHU_", env_nested_delimiter="__", extra="forbid", frozen=True, hide_input_in_errors=True
    )

    presence: Literal["everywhere", "claimed"] = Field(
        "everywhere", description='With "claimed", only claimed workspaces get text, tools and capture.'
    )
    exclude: list[str] = Field([], description="Folders in which, or below which, nothing is captured or injected.")
    wording: Literal["auto", "en", "zh"] = Field(
        "auto", description='The language of the stable text. "auto" follows the system.'
    )
    quality: Literal["low", "high", "max"] = Field(
        "high",
        description='"low": words only, no model, no memories in notes. "max": a further hop, up to 7 in a note.',
    )
    persona: bool = Field(True, description="Put the persona in the stable text, and let it grow.")
    user_name: str = Field("", max_length=80, description="What the persona, and a card's macros, call you.")
    last_session: bool = Field(True, description="Put a summary of the last session in the stable text.")
    mind_tools: bool = Field(True, description="Offer the `mind_*` tools to the model.")
    dashboard: bool = Field(True, description="Serve the dashboard, and show it in DSH.")
    mirror: bool = Field(
        True, description="Keep all but messages as Markdown in the home's `mirror`, and take edits back."
    )
    follow_meow: bool = Field(True, description="Keep up, read-only, with a workspace's `.dsh-meow/memory.db`.")
    backup_days: int = Field(14, ge=0, le=3650, description="How many daily backups are kept. 0 makes none.")
    database_url: SecretStr = Field(
        SecretStr(""),
        description='A PostgreSQL URL. Empty: SQLite, in the home. "local": SQLite, whatever the environment says.',
    )
    encoder: EncoderSettings = EncoderSettings()
    feeling: FeelingSettings = FeelingSettings()
    llm: LlmSettings = LlmSettings()
    pet: PetSettings = PetSettings()
    heartbeat: HeartbeatSettings = HeartbeatSettings()
    visuals: VisualsSettings = VisualsSettings()
    voice: VoiceSettings = VoiceSettings()
    service: ServiceSettings = ServiceSettings()

    @field_validator("exclude")
    @classmethod
    def _require_whole_paths(cls, folders: list[str]) -> list[str]:
        if not all(folder.startswith("~") or Path(folder).is_absolute() for folder in folders):
            raise ValueError("give each folder's whole path, or start it with ~")
        return folders

    @field_validator("database_url")
    @classmethod
    def _require_postgres(cls, url: SecretStr) -> SecretStr:
        text = url.get_secret_value().strip()
        if text not in ("", LOCAL_DATABASE) and not _DATABASE_URL.fullmatch(text):
            raise ValueError("write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with %40 for any other @")
        return SecretStr(text)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings

    @property
    def postgres_url(self) -> str:
        """With its password. Empty for SQLite."""
        url = self.database_url.get_secret_value()
        return "" if url == LOCAL_DATABASE else url

    @property
    def encoder_in_use(self) -> EncoderSettings:
        return _NO_ENCODER if self.quality == "low" else self.encoder

    @property
    def language(self) -> Language:
        if self.wording != "auto":
            return self.wording
        system = os.environ.get("LANG") or locale.getlocale()[0] or ""
        return "zh" if system.lower().startswith(("zh", "chinese")) else "en"


def without_passwords(text: str) -> str:
    return _PASSWORD.sub(lambda found: f"{found[1] or found[2]}***", text)


def flatten(section: BaseModel, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    """Each setting's dotted key, value and meaning."""
    for name, value in section:
        if isinstance(value, BaseModel):
            yield from flatten(value, f"{prefix}{name}.")
        else:
            shown = without_passwords(value.get_secret_value()) if isinstance(value, SecretStr) else value
            yield f"{prefix}{name}", shown, type(section).model_fields[name].description or ""
