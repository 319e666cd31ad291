"""The HTTP routes of dsh-pet. Which of them exist depends on its version, and none that is missing is an error."""

from contextlib import suppress
from typing import Any

import httpx

_PREFIX = "/dsh-pet-7340"
_LOCK_MS, _BUBBLE_MS, _BUBBLE_CHARS = 8000, 6000, 120
_TIMEOUT_SECONDS = 3
# The names that these have in its stock pet. Another pet refuses them, which does no harm.
_ANIMATIONS = {
    "happy": "点击回应开心跃动",
    "hopeful": "点击回应元气挥手",
    "relax": "超大伸懒腰",
    "think": "深度思考碎碎念",
    "sigh": "玩游戏气急败坏",
    "pace": "东张西望",
    "stomp": "点击回应傲娇生气",
    "droop": "原地重力下蹲压缩",
    "hide": "点击回应害羞惊讶",
    "tremble": "被吓一跳",
    "nuzzle": "点击回应挠痒咯咯笑",
    "eat": "大口吃零食",
}


class UnreachableError(Exception):
    """Nothing answered."""


class DshPet:
    def __init__(self, url: str, name: str, token: str) -> None:
        headers = {"x-dsh-pet-token": token} if token else {}
        # A proxy for the internet cannot reach this machine's loopback.
        self._client = httpx.Client(headers=headers, timeout=_TIMEOUT_SECONDS, trust_env=False)
        self._base, self._pet = url.rstrip("/") + _PREFIX, {"pet": name}
        self.wants_token = False
        self.missing: set[str] = set()
        """The routes that this version has been seen to lack."""

    def close(self) -> None:
        self._client.close()

    def is_there(self) -> bool:
        self.missing.clear()
        with suppress(UnreachableError):
            if self._ask("GET", "/state") is not None:
                return True
            if self._ask("GET", "/config") is not None:
                # Without `/state` it may be too old to speak. An empty line finds that out and shows nothing.
                self._ask("POST", "/broadcast", self._pet, {"text": ""})
                return True
        return False

    def say(self, line: str, animation: str, asset: str | None) -> bool:
        """False if another program or the user has the pet, or it is too old to be told."""
        if "/broadcast" in self.missing:
            return False
        lock = self._ask("POST", "/lock", self._pet, {"ttl": _LOCK_MS})
        if lock is not None and not lock.get("lockId"):
            return False
        held = self._pet | ({"lock": lock["lockId"]} if lock else {})
        is_clip = bool(asset and asset.endswith((".webm", ".mp4")))
        bubble = {"text": line[:_BUBBLE_CHARS], "duration": _BUBBLE_MS} | (
            {"url": asset} if asset and not is_clip else {}
        )
        try:
            if (said := _is_ok(self._ask("POST", "/broadcast", held, bubble))) and (
                is_clip or animation in _ANIMATIONS
            ):
                self._ask("POST", "/anim", held, {"url": asset} if is_clip else {"name": _ANIMATIONS[animation]})
        finally:
            if lock:
                self._ask("POST", "/lock/release", self._pet, {"lockId": lock["lockId"]})
        return said

    def offer_menu(self, owner: str, labels: list[str]) -> bool:
        return _is_ok(self._ask("POST", "/menu/item", body={"owner": owner, "labels": labels, "target": "both"}))

    def withdraw_menu(self, owner: str) -> None:
        with suppress(UnreachableError):
            self._ask("DELETE", "/menu/item", {"owner": owner})

    def clicks(self, owner: str, wait_seconds: float) -> list[str] | None:
        """None if the pet has forgotten the menu."""
        reply = self._ask("GET", "/menu/events", {"owner": owner, "wait": round(1000 * wait_seconds)})
        events = reply.get("events") if reply and _is_ok(reply) else None
        return [label for label, clicked in events.items() if clicked] if isinstance(events, dict) else None

    def _ask(
        self, method: str, route: str, query: dict[str, Any] | None = None, body: object = None
    ) -> dict[str, Any] | None:
        """None if there is no such route. An old pet, and DSH without one, answer in several ways to that."""
        if route in self.missing:
            return None
        try:
            response = self._client.request(method, self._base + route, params=query, json=body)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise UnreachableError from error
        self.wants_token = response.status_code in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN)
        with suppress(ValueError):
            reply = response.json()
            if isinstance(reply, dict) and response.is_success:
                return reply
        if response.status_code in (httpx.codes.BAD_REQUEST, httpx.codes.CONFLICT):
            return {"ok": False}
        if response.status_code < httpx.codes.INTERNAL_SERVER_ERROR:
            self.missing.add(route)
        return None


def _is_ok(reply: dict[str, Any] | None) -> bool:
    return reply is not None and reply.get("ok") is not False
