import re

import pytest

from tests.harness import ROOT, refusal

pytestmark = pytest.mark.stack("embedded")


def test_the_page_and_all_its_files_are_served_under_a_strict_policy(api):
    web = ROOT / "app/softsense/web"
    files = [f"/static/{path.relative_to(web).as_posix()}" for path in web.rglob("*.*")]
    for path in ["/", *files]:
        response = api.get(api.root + path)
        assert response.status_code == 200
        policy = response.headers["content-security-policy"]
        assert "script-src 'self';" in policy
        assert "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
        assert not re.search(r"innerHTML|insertAdjacentHTML|https?://(?!www\.w3\.org/)", response.text)
    assert "no such route" in refusal(api.get(f"{api.root}/static/nothing.js"), 404)


def test_plotly_is_compressed_for_those_who_ask_and_cached(api):
    packed, plain = (
        api.get(f"{api.root}/static/plotly.min.js", headers={"Accept-Encoding": coding})
        for coding in ("gzip", "identity")
    )
    assert b"plotly.js v" in plain.content[:100]
    assert packed.content == plain.content
    assert packed.num_bytes_downloaded < plain.num_bytes_downloaded / 2
    assert "max-age" in packed.headers["cache-control"]


def test_the_info_names_the_zone_that_times_are_read_in(api):
    assert api.read("/info")["timezone"] == "UTC"
