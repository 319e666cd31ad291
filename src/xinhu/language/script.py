"""Writing systems: which one a text is in, and one spelling for each character."""

import re
import unicodedata

from opencc import OpenCC

from xinhu.values import Language

# Han, kana and hangul: scripts whose words are not set apart by spaces.
CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U000323af"
_CJK_RUN = re.compile(f"[{CJK}]+")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# One such character says about as much as three letters.
_CJK_WEIGHT = 3
_TO_SIMPLIFIED = OpenCC("t2s")


def storable(text: str) -> str:
    """Replace NUL and lone surrogates, which databases and UTF-8 refuse."""
    return _UNSTORABLE.sub("\ufffd", text)


def fold(text: str) -> str:
    """Make full-width forms plain and Traditional characters Simplified."""
    if text.isascii():
        return text
    return str(_TO_SIMPLIFIED.convert(unicodedata.normalize("NFKC", storable(text)))).replace("’", "'")


def _count_cjk(text: str) -> int:
    return 0 if text.isascii() else sum(map(len, _CJK_RUN.findall(text)))


def weight(text: str) -> int:
    """How much `text` says, in English characters."""
    return len(text) + (_CJK_WEIGHT - 1) * _count_cjk(text)


def chinese_share(text: str) -> float:
    return _CJK_WEIGHT * _count_cjk(text) / max(weight(text), 1)


def language_of(text: str) -> Language:
    return "zh" if chinese_share(text) > 0.25 else "en"
