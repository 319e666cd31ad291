"""A picture, and a dsh-pet that keeps to its documented routes."""

import json
from io import BytesIO
from urllib.parse import parse_qsl, urlsplit

from PIL import Image


def picture(format="PNG", size=(8, 8)):
    Image.new("RGB", size, "teal").save(file := BytesIO(), format)
    return file.getvalue()


class DshPet:
    """`version` is "new", "unlocked" (it speaks, and has no lock or menu) or "old" (0.2.11)."""

    def __init__(self, version="new", token=None):
        self.version, self.token = version, token
        self.said, self.played, self.requests = [], [], []
        self.lock, self.menus, self.clicked = None, {}, set()
        self.loses_locks = False

    def __call__(self, request):
        address = urlsplit(request.path)
        route = address.path.removeprefix("/dsh-pet-7340")
        self.requests.append(f"{request.command} {route}")
        if self.token and request.headers.get("x-dsh-pet-token") != self.token:
            return 401, {}, b'{"ok": false, "reason": "unauthorized"}'
        known = {"old": ["/config"], "unlocked": ["/config", "/broadcast", "/anim"]}.get(self.version, [route])
        if route not in known:
            return 405 if route == "/broadcast" else 404, {}, b'{"error": "no"}'
        reply = self.answer(request.command, route, dict(parse_qsl(address.query)), json.loads(request.body or "{}"))
        return 200, {"Content-Type": "application/json"}, json.dumps({"ok": "reason" not in reply} | reply).encode()

    def answer(self, method, route, query, body):
        if route in ("/broadcast", "/anim") and self.lock and query.get("lock") != self.lock:
            return {"reason": "lock-lost" if "lock" in query else "lock-required"}
        match method, route:
            case "POST", "/lock" if self.lock:
                return {"reason": "locked"}
            case "POST", "/lock":
                self.lock = "the user's" if self.loses_locks else "lock-1"
                return {"lockId": "lock-1", "expiresAt": body["ttl"]}
            case "POST", "/lock/release" if body["lockId"] == self.lock:
                self.lock = None
            case "POST", "/broadcast" if body["text"]:
                self.said.append(body)
            case "POST", "/anim":
                self.played.append(body)
                return {"playbackId": "1"} if "url" in body else {"reason": "unknown-animation"}
            case "POST", "/menu/item":
                self.menus[body["owner"]] = body["labels"]
            case "DELETE", "/menu/item":
                self.menus.pop(query["owner"], None)
            case "GET", "/menu/events" if query["owner"] in self.menus:
                clicked, self.clicked = self.clicked, set()
                return {"events": {label: "main" if label in clicked else None for label in self.menus[query["owner"]]}}
            case "GET", "/menu/events":
                return {"reason": "unknown-owner"}
            case "POST", _:
                return {"reason": "refused"}
        return {}

    @property
    def lines(self):
        return [bubble["text"] for bubble in self.said]
