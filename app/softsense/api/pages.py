"""The workbench: one page, its scripts, and plotly.js. They hold no data, which all comes from the API."""

import gzip
import mimetypes
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, FastAPI, Header, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

WEB = Path(__file__).parents[1] / "web"
# plotly.js adds an empty style element, whose hash this is, and fills it by script.
EMPTY_STYLE = "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='"
POLICY = (
    f"default-src 'none'; script-src 'self'; style-src 'self' {EMPTY_STYLE}; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    # Checked on every load, so that an upgrade never mixes old scripts with new.
    "Cache-Control": "no-cache",
}

router = APIRouter(include_in_schema=False)


class _Files(StaticFiles):
    def file_response(self, *arguments: Any, **keywords: Any) -> Response:
        response = super().file_response(*arguments, **keywords)
        response.headers.update(HEADERS)
        return response


def install(app: FastAPI) -> None:
    # Windows may call scripts plain text, which a browser refuses to run as modules.
    mimetypes.add_type("text/javascript", ".js")
    app.include_router(router)
    app.mount("/static", _Files(directory=WEB))


@router.get("/")
async def workbench() -> Response:
    return FileResponse(WEB / "index.html", headers=HEADERS)


@router.get("/static/plotly.min.js")
def plotly_script(accept_encoding: Annotated[str, Header()] = "") -> Response:
    headers = HEADERS | {"Cache-Control": "max-age=86400", "Vary": "Accept-Encoding"}
    if "gzip" in accept_encoding:
        return Response(_packed_plotly(), 200, headers | {"Content-Encoding": "gzip"}, "text/javascript")
    return FileResponse(_plotly(), headers=headers)


def _plotly() -> Path:
    return Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))


@cache
def _packed_plotly() -> bytes:
    return gzip.compress(_plotly().read_bytes(), 5)
