"""What is stored is the same whichever Unicode tables Python has."""

import hashlib
import unicodedata

from chips.core.text import folded, searchable, visible

EVERY_CHARACTER = "".join(map(chr, range(0x40000))) + "\U000e0041\U000e0100\U0010ffff"


def test_every_character_is_shown_and_searched_alike_on_every_python():
    stored = visible(EVERY_CHARACTER) + searchable(EVERY_CHARACTER)
    assert hashlib.sha256(stored.encode()).hexdigest()[:16] == "4942712cb54adf22"
    assert visible("\U0001fa77") == "\U0001fa77"


def test_what_this_python_knows_to_be_unprintable_is_escaped():
    left = {
        unicodedata.category(character) for character in visible(EVERY_CHARACTER).replace(" ", "")
    }
    assert not left & {"Cc", "Cf", "Cs", "Co", "Zl", "Zp", "Zs"}


def test_case_and_spacing_are_folded_in_any_script():
    assert folded(" Straße\u3000ΦΩΣ\n Привет ") == folded("STRASSE φως привет")
