"""Where an encoder's weights come from, pinned to one revision."""

import hashlib
import re
from dataclasses import dataclass, replace
from pathlib import Path

from models.errors import ModelError


@dataclass(frozen=True)
class EncoderSource:
    location: str
    """A model id on the Hugging Face hub, or a folder."""
    revision: str | None = None

    @classmethod
    def parse(cls, spelled: str) -> "EncoderSource":
        """From a folder, `org/model` or `org/model@revision`."""
        location, _, revision = spelled.partition("@")
        return cls(spelled) if Path(spelled).is_dir() else cls(location, revision or None)

    def pinned(self) -> "EncoderSource":
        """With a revision that names these weights alone: a folder's digest, or a commit, never a branch or a tag."""
        if re.fullmatch("[0-9a-f]{40}", self.revision or ""):
            return self
        if (folder := Path(self.location)).is_dir():
            return replace(self, revision=_digest(folder))
        from huggingface_hub import hf_hub_download

        try:
            snapshot = Path(hf_hub_download(self.location, "config.json", revision=self.revision)).parent
        except (OSError, ValueError) as error:
            raise self.unavailable(error) from error
        return replace(self, revision=snapshot.name)

    def unavailable(self, cause: Exception) -> ModelError:
        return ModelError(
            f"The encoder {self.location} could not be loaded ({type(cause).__name__}). Check that the worker can "
            "reach the model hub, or that the encoder's folder holds its configuration and safetensors weights."
        )


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


BUILT_IN = {
    "fast": EncoderSource("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"),
    "accurate": EncoderSource("sentence-transformers/all-mpnet-base-v2", "e8c3b32edf5434bc2275fc9bab85f82640a19130"),
    "multilingual": EncoderSource(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
    "bert": EncoderSource("google-bert/bert-base-uncased", "86b5e0934494bd15c9632b12f734a8a67f723594"),
}
