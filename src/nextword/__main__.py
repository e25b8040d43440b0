"""`python -m nextword`."""

import sys

from nextword.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
