"""Every setting, its default and its help. Each is read from an INTENTSCOPE_* variable."""

import json
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from models.encoding.source import BUILT_IN, EncoderSource

PREFIX = "INTENTSCOPE_"
AUTO_ENCODER = "auto"


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _split(value: Any) -> Any:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


CommaSeparated = BeforeValidator(_split)
Keys = Annotated[list[Annotated[str, Field(min_length=16, pattern=r"^[!-~]+$")]], NoDecode, CommaSeparated]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, use_attribute_docstrings=True, hide_input_in_errors=True
    )

    data_dir: Path = Field(default_factory=lambda: user_data_path("intentscope"))
    """Holds the SQLite database, the artifacts and running jobs' scratch files."""
    database_url: str | None = Field(None, repr=False)
    """A PostgreSQL URL such as `postgresql://user:password@host/intentscope`. Unset: SQLite in the data directory."""
    broker_url: str | None = Field(None, repr=False)
    """A Redis URL for Celery. Unset: `serve` runs a worker of its own, which polls the database."""
    artifacts_url: str | None = Field(None, repr=False)
    """A folder that the API and the workers share, or `s3://bucket/prefix`. Unset: in the data directory."""

    host: str = "127.0.0.1"
    """The address to listen on. Any but loopback needs an API key."""
    port: int = Field(8000, ge=0, le=65535)
    """The port to listen on."""
    api_keys: Keys = Field([], repr=False)
    """Keys that allow everything, separated by commas; 16 characters or more each."""
    classify_keys: Keys = Field([], repr=False)
    """Keys that allow only `classify` and `model/parse`."""
    allowed_hosts: Annotated[list[str], NoDecode, CommaSeparated] = []
    """Host names accepted besides loopback. Unset: none when listening on loopback, and otherwise any."""
    max_upload_mb: int = Field(1024, ge=1)
    """The largest file that can be uploaded."""
    max_json_mb: int = Field(32, ge=1)
    """The largest JSON request body."""
    client_timeout_seconds: float = Field(60, gt=0)
    """A connection is closed when its client has sent or read nothing that was due for this long."""
    max_loaded_models: int = Field(8, ge=1)
    """Models that one API process keeps in memory. The least recently used go first, aliased ones last."""
    max_waiting_texts: int = Field(4096, ge=1)
    """Texts that may wait for one encoder, in each of short, long and bulk (over 256) requests. Then comes a 429."""
    max_saved_utterances: int = Field(100_000, ge=0)
    """The most live traffic that aliases may save to one corpus."""

    encoders: dict[str, str] = {}
    """More encoders, as JSON: `{"name": "org/model@revision"}` or `{"name": "/a/folder"}`."""
    fp32: bool = False
    """Run encoders in fp32, even on a processor where a lower precision is faster and gives the same vectors."""
    device: str = Field("auto", pattern=r"^(auto|cpu|cuda(:\d+)?)$")
    """Where a worker trains: `cpu`, `cuda`, `cuda:N`, or `auto` for CUDA when there is one."""
    gpu_queue: bool = False
    """Send `cocoid` and `cdac_plus` jobs to the `gpu` queue, which only workers started with `--gpu` take."""
    worker_concurrency: int = Field(1, ge=1)
    """Jobs that one worker runs at once."""
    job_niceness: int = Field(10, ge=0, le=19)
    """How far a job gives way to classification on the same machine."""
    embedding_cache_mb: int = Field(4096, ge=0)
    """The most embeddings kept for one corpus, so that a rerun encodes only new texts."""
    lease_seconds: float = Field(60, gt=0)
    """A job whose worker is silent for this long goes back to the queue."""
    stall_seconds: float = Field(1800, gt=0)
    """A job that reports no progress for this long is stopped."""
    max_attempts: int = Field(3, ge=1)
    """A job fails once a crash or an outage has ended this many of its attempts."""

    llm_url: str | None = Field(None, pattern=r"^https?://", repr=False)
    """An OpenAI-compatible endpoint, such as `http://localhost:11434/v1`, that words names. Unset: nothing is sent."""
    llm_model: str | None = None
    """The model to ask for there."""
    llm_api_key: str | None = Field(None, pattern=r"^[!-~]+$", repr=False)
    """Its key, if it needs one."""
    llm_timeout_seconds: float = Field(30, gt=0)
    """How long to wait for one answer, at each of two tries."""

    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"
    """The least severe messages to log."""

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().resolve()

    @field_validator("llm_model")
    @classmethod
    def _named_if_used(cls, model: str | None, info: ValidationInfo) -> str | None:
        if info.data.get("llm_url") and not model:
            raise ValueError("must be set together with INTENTSCOPE_LLM_URL")
        return model

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.host)

    @property
    def scratch_dir(self) -> Path:
        return self.data_dir / "scratch"

    def encoder_table(self) -> dict[str, EncoderSource]:
        return BUILT_IN | {name: EncoderSource.parse(location) for name, location in self.encoders.items()}

    def as_environment(self) -> dict[str, str]:
        """The variables from which a child process reads these same settings."""

        def spell(value: Any) -> str:
            if isinstance(value, list):
                return ",".join(value)
            return json.dumps(value) if isinstance(value, dict) else str(value)

        return {PREFIX + name.upper(): "" if value is None else spell(value) for name, value in self}
