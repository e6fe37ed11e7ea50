import json
import re

from tests.harness import ROOT, SOFTSENSE, program, run


def test_the_curl_lines_end_in_a_good_prediction(service, tmp_path):
    program("curl")
    section = (ROOT / "README.md").read_text().partition("## With your own data")[2]
    script = re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1]
    script = script.replace("http://127.0.0.1:8000", service.url).replace(
        ".venv/bin/softsense", str(SOFTSENSE)
    )
    assert set(re.findall(r"https?://[^/\s]+", script)) == {service.url}
    result = run("sh", "-e", "-c", script, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    [prediction] = json.loads(result.stdout.splitlines()[-1])["predictions"]
    assert prediction["status"] == "good"
