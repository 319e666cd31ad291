"""Invented character cards, in each container."""

import base64
import json
import zipfile

from PIL import Image, PngImagePlugin

V1 = {
    "name": "Wren",
    "description": "<BOT> keeps a lighthouse and writes to <USER>. {{// a note}}She is quiet, careful and not cruel.",
    "personality": "calm, {{random:kind,gentle}}",
    "scenario": "",
    "first_mes": "The lamp is lit, {{User}}. {{time}}",
    "mes_example": "<START>\n{{user}}: Hello\n{{char}}: Mind the stairs.",
}
LORE = [
    {
        "keys": ["灯塔"],
        "content": "@@depth 4\n{{char}}的灯塔建于一九〇二年。",
        "enabled": True,
        "insertion_order": "",
        "selective": True,
    },
    {
        "keys": ["/gull?s/i"],
        "secondary_keys": ["roof"],
        "selective": True,
        "content": "Gulls nest on the roof.",
        "enabled": True,
    },
    {"keys": ["灯塔"], "content": "这条被停用了。", "enabled": False},
    {"keys": [], "content": "海上永远有雾。", "enabled": True, "constant": True},
    {"keys": ["/(a+)+$/", "/(/"], "content": "A slow pattern.", "enabled": True},
]
CHINESE = {
    "spec": "chara_card_v3",
    "spec_version": "3.0",
    "data": {
        "name": "林小灯",
        "nickname": "小灯",
        "description": "{{char}}开朗、活泼、热情，有点马虎，一点也不高冷。她把{{user}}当朋友。",
        "first_mes": "你来啦！",
        "creator_notes": "作者的话",
        "extensions": {"unknown": {"kept": 1}},
        "character_book": {"entries": LORE},
    },
}


def write_all(folder):
    """By the name that each gets, its file and some words of it."""
    (folder / "v1.json").write_text(json.dumps(V1), encoding="utf-8-sig")
    (folder / "zh.json").write_text(json.dumps(CHINESE, ensure_ascii=False), encoding="utf-8")
    chunks = PngImagePlugin.PngInfo()
    card = {"spec": "chara_card_v2", "data": V1 | {"name": "Zed", "character_book": None}}
    chunks.add_text("Chara", base64.b64encode(json.dumps(card).encode()).decode(), zip=True)
    Image.new("RGB", (8, 8), "red").save(folder / "ztxt.webp", "PNG", pnginfo=chunks)
    with zipfile.ZipFile(folder / "x.charx", "w") as archive:
        archive.writestr("card.json", json.dumps({"spec": "chara_card_v3", "data": V1 | {"name": ""}}))
        archive.writestr("assets/icon/images/main.png", b"picture")
    return {
        "wren": (folder / "v1.json", "Wren keeps a lighthouse and writes to the user"),
        "林小灯": (folder / "zh.json", "小灯开朗"),
        "zed": (folder / "ztxt.webp", "Zed keeps a lighthouse"),
        "x": (folder / "x.charx", "x keeps a lighthouse"),
    }
