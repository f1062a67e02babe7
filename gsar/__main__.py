"""`python -m gsar`: the same as the `gsar` command."""

from gsar.jobs.cli import main

raise SystemExit(main())
