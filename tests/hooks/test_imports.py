import subprocess
import sys

SLOW = {"typing", "pathlib", "ssl", "http", "subprocess", "difflib", "hashlib", "dataclasses"}
SLOW |= {"re", "enum", "json", "socket", "signal", "collections", "functools"}


def test_the_gate_loads_only_the_quick_parts_of_the_standard_library():
    code = (
        "import sys; before = set(sys.modules); import chips.hooks.main, chips.hooks.gate;"
        "from chips.hooks.harnesses import known; list(map(known.dialect_of, known.names()));"
        "print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-S", "-c", code], text=True).split()
    others = {name.partition(".")[0] for name in loaded if not name.startswith("chips.")}
    assert others - {"chips"} <= sys.stdlib_module_names - SLOW
