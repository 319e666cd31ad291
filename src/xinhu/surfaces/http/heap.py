"""Giving freed memory back to the system."""

import asyncio
import ctypes
import sys

_EVERY_SECONDS = 60


async def keep_trimmed() -> None:
    """Unless asked, glibc keeps what each thread had at its peak, as in an import or a sleep."""
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None
    while trim:
        await asyncio.sleep(_EVERY_SECONDS)
        trim(ctypes.c_size_t(0))
