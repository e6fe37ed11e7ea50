"""The OpenAPI document's word on keys, and the page that shows the document."""

import base64
import hashlib
import re

from fastapi import APIRouter, FastAPI, Response
from fastapi.openapi.docs import get_swagger_ui_html

FILES = "/static-offline-docs"

router = APIRouter(include_in_schema=False)


@router.get("/docs")
async def api_docs() -> Response:
    page = get_swagger_ui_html(
        openapi_url="/openapi.json",
        title="Softsense API",
        swagger_js_url=f"{FILES}/swagger-ui-bundle.js",
        swagger_css_url=f"{FILES}/swagger-ui.css",
        swagger_favicon_url=f"{FILES}/favicon.png",
        swagger_ui_parameters={"validatorUrl": None},
    )
    [script] = re.findall(rb"<script>(.*?)</script>", page.body, re.DOTALL)
    page.headers["Content-Security-Policy"] = (
        f"default-src 'self'; script-src 'self' 'sha256-{base64.b64encode(hashlib.sha256(script).digest()).decode()}'; "
        "style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
    )
    return page


def install(app: FastAPI) -> None:
    app.include_router(router)
    generate = app.openapi

    def with_keys() -> dict[str, object]:
        document = generate()
        document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        # The empty choice stands for a service in which no key has been created.
        document["security"] = [{"key": []}, {}]
        return document

    app.openapi = with_keys  # type: ignore[method-assign]
