"""`python -m bdpi_agent` is the `bdpi` command."""

import sys

from bdpi_agent.cli.main import main

sys.exit(main())
