"""`python -m chips` is the `chips` command."""

from chips.cli.main import main

if __name__ == "__main__":
    main(prog_name="chips")
