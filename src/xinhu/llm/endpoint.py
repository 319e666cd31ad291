"""An OpenAI-compatible chat API that the user has configured."""

import os
from dataclasses import dataclass

import httpx

from xinhu.llm.prompts import Job
from xinhu.settings import LlmSettings

_TIMEOUT_SECONDS = 90


@dataclass(frozen=True, slots=True)
class Reply:
    text: str = ""
    tokens: int | None = None
    problem: str | None = None


def ask(settings: LlmSettings, job: Job) -> Reply:
    key = os.environ.get(settings.key_variable, "").strip()
    messages = [{"role": "system", "content": job.system}, {"role": "user", "content": job.prompt}]
    try:
        response = httpx.post(
            f"{settings.url.rstrip('/')}/chat/completions",
            json={"model": settings.model, "messages": messages, "max_tokens": job.max_tokens},
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=_TIMEOUT_SECONDS,
        )
        body = response.raise_for_status().json()
        tokens = (body.get("usage") or {}).get("total_tokens")
        return Reply(
            str(body["choices"][0]["message"]["content"] or ""), None if tokens is None else max(int(tokens), 0)
        )
    except httpx.HTTPStatusError as error:
        # Only the kind of failure is told: a reply may echo the text or the key.
        return Reply(tokens=0, problem=f"{settings.url} answered with HTTP {error.response.status_code}.")
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError, AttributeError) as error:
        spent = None if isinstance(error, httpx.ReadTimeout) else 0
        return Reply(tokens=spent, problem=f"{settings.url} gave no answer ({type(error).__name__}).")
