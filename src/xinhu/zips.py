"""Reading a ZIP file from a stranger in bounded memory."""

from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile


def open_member(zipped: ZipFile, name: str) -> IO[bytes]:
    """`zipfile` unpacks bzip2 and LZMA a whole block at a time, whatever size was asked for."""
    if zipped.getinfo(name).compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise BadZipFile(f"{name[:80]} is packed by another method than Deflate")
    return zipped.open(name)


def read_member(zipped: ZipFile, name: str, limit: int) -> bytes:
    if (size := zipped.getinfo(name).file_size) > limit:
        raise BadZipFile(f"{name[:80]} unpacks to more than {limit // 2**20} MB")
    with open_member(zipped, name) as member:
        # Without a size, all is unpacked before it is cut to what the member claims.
        return member.read(size + 1)
