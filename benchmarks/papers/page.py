"""Copying printed results into docs/papers.md, between the comments <!-- NAME --> and <!-- /NAME -->."""

import io
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
PAGE = DOCS / "papers.md"


@contextmanager
def rewritten() -> Iterator[Callable[[str], AbstractContextManager[None]]]:
    """Yields `block(name)`, which captures what is printed. The page is written only if all blocks finish."""
    text = PAGE.read_text()

    @contextmanager
    def block(name: str) -> Iterator[None]:
        nonlocal text
        if not (place := re.search(f"<!-- {name} -->(.*)<!-- /{name} -->", text, re.DOTALL)):
            sys.exit(f"{PAGE} needs the comments <!-- {name} --> and <!-- /{name} -->.")
        with redirect_stdout(io.StringIO()) as printed:
            yield
        print(printed.getvalue(), end="", flush=True)
        body = re.sub("^## ", "### ", printed.getvalue().strip(), flags=re.MULTILINE)
        text = f"{text[: place.start(1)]}\n\n{body}\n\n{text[place.end(1) :]}"

    yield block
    PAGE.write_text(text)
