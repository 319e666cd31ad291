"""An OpenAI-compatible images API."""

import base64

from xinhu.companion import assets
from xinhu.companion.calling import calling
from xinhu.companion.visuals.order import Order

_URL, _MODEL = "https://api.openai.com/v1", "gpt-image-2.6-flare"


def paint(order: Order) -> bytes:
    settings = order.settings
    body = {"model": settings.model or _MODEL, "prompt": order.prompt, "n": 1, "size": "1024x1024"}
    with calling(settings.url or _URL, settings.key_variable, settings.timeout_seconds) as caller:
        image = caller.ask("POST", "/images/generations", json=body)["data"][0]
        return base64.b64decode(image["b64_json"]) if image.get("b64_json") else assets.download(image["url"])
