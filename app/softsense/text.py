"""Users' text on a terminal."""

import re

# Control characters, those that break a line or turn its direction, and stray halves of UTF-16 pairs.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Whatever a terminal would obey is spelt out instead, such as `\\x1b`."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text)
