"""``python -m wekalike``."""

import sys

from wekalike.cli import main

if __name__ == "__main__":
    sys.exit(main())
