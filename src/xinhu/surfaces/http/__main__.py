"""The service as a host starts it."""

import sys

from xinhu.errors import XinhuError, explained
from xinhu.paths import find_home
from xinhu.surfaces.http.server import serve

if __name__ == "__main__":
    try:
        serve(find_home(), 0, on_demand=True)
    except (XinhuError, OSError) as error:
        sys.exit(explained(error))
