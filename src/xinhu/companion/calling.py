"""Calling a service that the user has configured, with a key that no error repeats."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx

from xinhu.errors import InputError
from xinhu.language.secrets import redact

_SAID_CHARS = 300


class Caller:
    def __init__(self, client: httpx.Client, url: str, key: str) -> None:
        self._client, self._url, self._key = client, url.rstrip("/"), key

    def send(self, method: str, route: str, **options: Any) -> httpx.Response:
        return self._accepted(self._client.request(method, self._url + route, **options))

    def poll(self, route: str) -> Any:
        """None if the provider is busy or away for the moment. The job is ordered, so it is worth asking again."""
        with suppress(httpx.TransportError):
            response = self._client.get(self._url + route)
            if not (response.is_server_error or response.status_code == httpx.codes.TOO_MANY_REQUESTS):
                return self._accepted(response).json()
        return None

    def _accepted(self, response: httpx.Response) -> httpx.Response:
        if response.status_code in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
            raise InputError(f"The key was refused (HTTP {response.status_code}). Check `key_variable`.")
        if not response.is_success:
            raise self.refusal(f"The answer was HTTP {response.status_code}", _complaints(response))
        return response

    def ask(self, method: str, route: str, **options: Any) -> Any:
        return self.send(method, route, **options).json()

    def refusal(self, what: str, said: object) -> InputError:
        words = " ".join(str(said or "no reason was given").split())
        return InputError(f"{what}: {redact(words.replace(self._key, '…') if self._key else words)[:_SAID_CHARS]}")


@contextmanager
def calling(url: str, key_variable: str, timeout: float) -> Iterator[Caller]:
    """Whatever goes wrong inside, with the connection or the shape of a reply, becomes a sentence."""
    key = os.environ.get(key_variable, "").strip()
    if key_variable and not (key and key.isascii() and key.isprintable()):
        raise InputError(f"The environment variable {key_variable} holds no key where Xinhu runs.")
    try:
        with httpx.Client(headers={"Authorization": f"Bearer {key}"} if key else {}, timeout=timeout) as client:
            yield Caller(client, url, key)
    except InputError:
        raise
    except httpx.TimeoutException as error:
        raise InputError(f"The provider did not answer within {timeout:g} seconds.") from error
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise InputError(f"The provider cannot be reached ({type(error).__name__}). Check its `url`.") from error
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError("The provider's reply was empty, or not of the kind that it documents.") from error


def _complaints(response: httpx.Response) -> str:
    """Each service nests its messages differently."""

    def messages(part: object, key: str = "") -> Iterator[str]:
        if isinstance(part, dict):
            yield from (text for name, value in part.items() for text in messages(value, name))
        elif isinstance(part, list):
            yield from (text for value in part for text in messages(value))
        elif isinstance(part, str) and part and key in ("error", "message", "details"):
            yield part

    with suppress(ValueError, RecursionError):
        return "; ".join(messages(response.json()))
    return ""
