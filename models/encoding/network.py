"""An encoder as a torch module, for export and for fine-tuning."""

import tokenizers
from sentence_transformers import SentenceTransformer
from torch import Tensor, nn

from models.encoding.source import EncoderSource
from models.encoding.tokens import Tokenizer

MAX_TOKENS = 512
"""Attention grows with the square of the length, and some models state no limit."""


class Network(nn.Module):
    """Token ids in, one vector a row out. Pooling, prompt and length limit are the model's own."""

    def __init__(self, source: EncoderSource) -> None:
        super().__init__()
        try:
            self.model = SentenceTransformer(
                source.location,
                revision=source.revision,
                device="cpu",
                trust_remote_code=False,
                # The fused attention kernels drop a mask that the export's sample happens not to need.
                model_kwargs={"attn_implementation": "eager", "use_safetensors": True, "dtype": "float32"},
            )
        except (OSError, ValueError) as error:
            raise source.unavailable(error) from error
        backend = tokenizers.Tokenizer.from_str(self.model.tokenizer.backend_tokenizer.to_str())
        backend.no_padding()
        backend.enable_truncation(min(self.model.max_seq_length or MAX_TOKENS, MAX_TOKENS))
        prompt = self.model.prompts.get(self.model.default_prompt_name or "") or ""
        self.tokenizer = Tokenizer(backend, prompt, self.model.tokenizer.pad_token_id)

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        vectors: Tensor = self.model({"input_ids": input_ids, "attention_mask": attention_mask})["sentence_embedding"]
        return vectors
