"""Settings, each read from an environment variable: SOFTSENSE_ and its name in capitals."""

from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field, PositiveInt, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SOFTSENSE_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    data_dir: Path = Path("softsense-data")
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None
    timezone: ZoneInfo = ZoneInfo("UTC")
    code_pages: str | None = Field(default=None, max_length=500)
    allowed_hosts: str = ""
    max_upload_bytes: PositiveInt = 1_000_000_000
    max_json_bytes: PositiveInt = 32_000_000
    max_request_rows: PositiveInt = 50_000
    max_uploads: PositiveInt = 8
    max_queued_jobs: PositiveInt = 200
    log_level: Literal["info", "warning", "error"] | None = None
    lease_seconds: float = Field(default=10.0, ge=1, le=3600)
    blas_threads: PositiveInt = 1

    def data_file(self, name: str) -> Path:
        """A path in the data folder, which is made if need be and is private to this user."""
        self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.data_dir.resolve() / name
