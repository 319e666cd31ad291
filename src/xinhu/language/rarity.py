"""How uncommon a term is in text at large, which a small store cannot tell by itself."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xinhu.language.terms import hash_terms
from xinhu.language.weights import saved


def rarity_at_large(hashes: NDArray[np.uint32]) -> NDArray[Any]:
    """From 0 for a term that is in every text to 1 for an uncommon one."""
    common, rarities = _common_terms()
    places = common.searchsorted(hashes).clip(max=len(common) - 1)
    return np.where(common[places] == hashes, rarities[places], 1)


def rarities(terms: list[str]) -> dict[str, float]:
    return dict(zip(terms, rarity_at_large(np.array(hash_terms(terms), np.uint32)).tolist(), strict=True))


@cache
def _common_terms() -> tuple[NDArray[np.uint32], NDArray[np.float32]]:
    table = saved("common-terms")
    return np.array(table["hashes"], np.uint32), np.array(table["rarities"], np.float32)
