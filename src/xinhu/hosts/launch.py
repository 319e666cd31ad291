"""Run by a host's client to get the service's port and token, as one line of JSON."""

import json
import sys

from xinhu.errors import XinhuError, explained
from xinhu.hosts import service
from xinhu.paths import find_home


def main() -> None:
    try:
        address = service.ensure(find_home())
    except (XinhuError, OSError) as error:
        sys.stderr.buffer.write(f"{explained(error)}\n".encode(errors="replace"))
        sys.exit(1)
    print(json.dumps({"port": address.port, "token": address.token}))


if __name__ == "__main__":
    main()
