"""What Chips knows of programs, tools and files. These modules hold data and no logic.

A list of commands is written so:

    npm|pnpm test, go mod tidy,
    aws * describe-*

Commas part the entries. An entry is how a command starts, `|` parts the choices for one word, and
a `*` at the end of a choice stands for any ending. Any other list is words parted by spaces.

A list of options is written as `-abc -n= -U~ --all --depth= -:arm64`. Each letter after one dash is
an option. `=` takes a value, attached or in the next word, and `~` takes only an attached one.
`-#` admits a number, as in `head -20`, and `-:` starts a whole word after one dash.

Before adding a program, read its manual for macOS and the BSDs as well as for Linux.
"""
