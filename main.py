"""Starts the command line."""

import sys
from pathlib import Path

if __name__ == "__main__":
    try:
        from factrace.interface.cli import main
    except ModuleNotFoundError:
        folder = Path(__file__).resolve().parent
        print(
            f'factrace is not installed. Run `make run`, or: {sys.executable} -m pip install -e "{folder}"',
            file=sys.stderr,
        )
        sys.exit(2)
    main()
