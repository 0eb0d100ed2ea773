"""`python -m omnipano`, which is also how `accelerate launch` starts the command."""

import sys

from .cli import main

sys.exit(main())
