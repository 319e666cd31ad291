"""The memory that importing a large ChatGPT export takes: `python -m benchmarks.importing [MEGABYTES]`.

As in a real export, most of the bulk is in what is not kept: pages that a tool read, and retried answers. The encoder
is off. The engine's own share is the peak of the same command on an export of one conversation.
"""

import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

_SENTENCES = [
    line
    for language in ("en", "zh")
    for line in (Path(__file__).parent / "written" / f"prompts-{language}.txt").read_text(encoding="utf-8").splitlines()
]
_TURNS = 10
# Each node's role, its length in sentences, and whether it is on the branch that was last shown.
_TURN = ("user", 2, True), ("tool", 350, True), ("assistant", 25, False), ("assistant", 12, True)


def conversation(number):
    chance, mapping, parent = random.Random(number), {}, None
    for place, (role, length, is_shown) in enumerate(_TURN * _TURNS):
        name, at = f"{number}-{place}", 1_700_000_000 + 20_000 * number + place
        content = {"content_type": "text", "parts": [" ".join(chance.choices(_SENTENCES, k=length))]}
        message = {"id": name, "author": {"role": role}, "create_time": at, "content": content, "recipient": "all"}
        mapping[name] = {"id": name, "parent": parent, "children": [], "message": message}
        parent = name if is_shown else parent
    return {"title": f"Chat {number}", "mapping": mapping, "current_node": parent, "id": f"c{number}"}


def write_export(path, size):
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive, archive.open("conversations.json", "w") as file:
        written = count = 0
        while written < size:
            written += file.write((b"," if count else b"[") + json.dumps(conversation(count)).encode())
            count += 1
        file.write(b"]")
    return count


def measure(folder, name, size):
    """The import's result, its seconds, and its peak resident memory in megabytes."""
    count = write_export(export := folder / f"{name}.zip", size)
    command = [sys.executable, "-m", "xinhu", "import", export, "--json", "--workspace", folder]
    environment = os.environ | {"XINHU_HOME": str(folder / name), "XINHU_ENCODER__MODEL": "none"}
    started = time.monotonic()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        added = json.load(process.stdout)["added"]
        usage = os.wait4(process.pid, 0)[2]
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 10**6
    seconds = f"{time.monotonic() - started:.0f} s ({usage.ru_utime + usage.ru_stime:.0f} s of processor time)"
    print(f"{name}: {count:,} conversations, {added:,} messages kept, {seconds}, peak {peak:.0f} MB", flush=True)
    return peak


def main():
    megabytes = int(sys.argv[1]) if len(sys.argv) > 1 else 500
    with TemporaryDirectory() as folder:
        own, whole = measure(Path(folder), "one", 1), measure(Path(folder), f"{megabytes} MB", megabytes * 10**6)
    print(f"Beyond the engine's own: {whole - own:.0f} MB")


if __name__ == "__main__":
    main()
