"""`./dev bench` starts this, with .dev and tests on Python's path."""

import sys

from .cli import main

sys.exit(main())
