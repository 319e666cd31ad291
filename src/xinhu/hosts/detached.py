"""Starting a process of Xinhu's that outlives its starter."""

import os
import subprocess
import sys
from pathlib import Path
from typing import IO

from xinhu.paths import make_private_folder


def start_detached(
    module: str, home: Path, *, stdin: int = subprocess.DEVNULL, output: IO[bytes] | int = subprocess.DEVNULL
) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-X", "utf8", "-m", module],
        env=os.environ | {"XINHU_HOME": str(home)},
        cwd=make_private_folder(home),
        stdin=stdin,
        stdout=output,
        stderr=output,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0) | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
