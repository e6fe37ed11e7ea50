"""The examples in the README and the manual, run as a reader would run them."""

import re
import sys

import pytest

from softsense.cli.simulated import write_files
from tests.harness import ROOT, program, run

pytestmark = pytest.mark.slow

# What each page's examples must end up printing, in this order.
PAGES = {
    "README.md": [r"Verdict: +usable", r"time,value,lower,upper,status", r",good,"],
    "docs/tutorial.md": [
        *(r"Verdict: +usable", r"Stored 2,880 readings", r"accepted [1-6]", r"Status: +good"),
        *(r'"status":"good"', r'"sample_id":"S-1042"', r'"status":"good"'),
    ],
    "docs/command-line.md": [r"Verdict: +usable", r"example-rvp, version 1", r"bfgs\tusable"],
    "docs/python.md": [
        r"usable \d",
        r" good\n",
        r"276 \[",
        r"422 .*'rpv'",
        r"'status': 'good'",
        r"'status': 'good'",
    ],
}


@pytest.mark.stack("embedded")
@pytest.mark.parametrize("page", PAGES)
def test_a_pages_examples_run_one_after_another(service, tmp_path, page):
    program("curl")
    text = (ROOT / page).read_text().replace("http://127.0.0.1:8000", service.url)
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    script = "\n".join(code for _, code in blocks if not code.startswith("make "))
    assert set(re.findall(r"https?://[^/\s]+", script)) <= {service.url}
    (tmp_path / ".venv").symlink_to(sys.prefix)
    [language] = {language for language, _ in blocks}
    if language == "python":
        write_files(tmp_path / "data")
    interpreter = [sys.executable] if language == "python" else ["sh", "-e"]
    result = run(*interpreter, "-c", script, cwd=tmp_path, env={"SOFTSENSE_URL": service.url})
    assert result.returncode == 0, result.stderr
    assert re.search(".*".join(PAGES[page]), result.stdout, re.DOTALL), result.stdout
