"""The `xinhu` command."""

import sys


def main() -> None:
    # A hook runs before every prompt: it cannot wait for the command line to load, nor exit with its usage error.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from xinhu.surfaces.hook import run

        run(sys.argv[2:])
    else:
        from xinhu.surfaces.cli import app

        app.main()


if __name__ == "__main__":
    main()
