"""`python -m dsm` is the `dsm` command."""

from dsm.cli.app import main

if __name__ == "__main__":
    main()
