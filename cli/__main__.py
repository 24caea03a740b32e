"""`python -m warboard.cli` is the `warboard` command."""

from warboard.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
