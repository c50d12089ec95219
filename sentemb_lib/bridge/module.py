"""The part of the bridge that needs sentence-transformers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import torch
from sentence_transformers.base.modules import InputModule

import sentemb_lib

from ..encoder import Encoder


class EncoderModule(InputModule):
    """One module that does all the work, from texts to their vectors."""

    save_in_root = False

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder

    def preprocess(
        self, inputs: Sequence[Any], prompt: str | None = None, **_: Any
    ) -> dict[str, Any]:
        texts = [prompt + text for text in inputs] if prompt else inputs
        return {"sentence_embedding": torch.from_numpy(self.encoder.encode(texts))}

    def forward(self, features: dict[str, Any], **_: Any) -> dict[str, Any]:
        return features

    def get_embedding_dimension(self) -> int:
        return self.encoder.get_embedding_dimension()

    def save(self, output_path: str, *_: Any, **__: Any) -> None:
        self.encoder.save(Path(output_path, "encoder"))

    @classmethod
    def load(
        cls,
        model_name_or_path: str,
        subfolder: str = "",
        token: bool | str | None = None,
        cache_folder: str | None = None,
        revision: str | None = None,
        local_files_only: bool = False,
        *_: Any,
        **__: Any,
    ) -> Self:
        inside = Path(subfolder, "encoder").as_posix()
        folder = cls.load_dir_path(
            model_name_or_path, inside, token, cache_folder, revision, local_files_only
        )
        if folder is None:
            raise FileNotFoundError(f"{model_name_or_path} has no saved encoder in {inside}.")
        return cls(sentemb_lib.load(folder))
