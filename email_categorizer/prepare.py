"""Downloads FLAN-T5 and turns it into the files that the categorizer runs from, once per user."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path
from safetensors.numpy import load_file

from csr_core.errors import CsrError, Unavailable
from email_categorizer.changes import Array, Tuning, fingerprint, tuned
from email_categorizer.encoder import EMBEDDINGS_FILE, ENCODER_FILE, TOKENIZER_FILE
from email_categorizer.handler import Handler
from email_categorizer.heads import HEADS_FILE, SHIPPED_HEADS, Heads
from email_categorizer.ranking import EMBEDDER, MATCHER, RANKER_VERSION, VOCABULARY

REPOSITORY = "google/flan-t5-base"
REVISION = "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2"
CHECKPOINT_FILE = "model.safetensors"
RANKER_TUNING = Path(__file__).parent / "ranker.safetensors"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MINILM_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"


def local_handler(heads: Path | None = None) -> Handler:
    loaded = Heads.load(heads or SHIPPED_HEADS)
    return Handler(encoder_folder(loaded), loaded, ranker_folder)


def export(folder: Path, heads: Path | None = None) -> Path:
    """Fills a folder with every file that `handler.model_fn` loads."""
    heads = heads or SHIPPED_HEADS
    for source in (encoder_folder(Heads.load(heads)), ranker_folder()):
        shutil.copytree(source, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    shutil.copyfile(heads, folder / HEADS_FILE)
    return folder


def encoder_folder(heads: Heads) -> Path:
    return cached(heads.encoder_name, lambda folder: _build_encoder(folder, heads.tuning))


def ranker_folder() -> Path:
    tuning = load_file(RANKER_TUNING)
    return cached(f"{RANKER_VERSION}-{fingerprint(tuning)}", lambda folder: _build_rankers(folder, tuning))


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """A folder in the user's cache, which appears whole or not at all. Of several first users, one fills it."""
    folder = user_cache_path("auto-csr") / name
    if folder.is_dir():
        return folder
    try:
        with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            if not folder.is_dir():
                draft = Path(scratch) / name
                draft.mkdir()
                fill(draft)
                draft.rename(folder)
    except OSError as error:
        raise CsrError(f"Cannot prepare the model in {folder}: {error.strerror}") from error
    return folder


def download(repository: str, file: str, revision: str) -> Path:
    """Fetches a file into Hugging Face's cache, with a progress bar on standard error."""
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(repository, file, revision=revision))
    except Exception as error:  # The hub lets its transports' own errors through.
        cause = type(error).__name__
        raise Unavailable(f"Cannot download {repository} ({cause}): check the network and the disk space") from error


def _build_encoder(folder: Path, tuning: Tuning) -> None:
    from rich.console import Console

    from email_categorizer.graph import build_encoder, read_embeddings, read_weights

    console = Console(stderr=True)
    console.print(f"Preparing {REPOSITORY}: a 1 GB download, needed once.", highlight=False)
    shutil.copyfile(download(REPOSITORY, TOKENIZER_FILE, REVISION), folder / TOKENIZER_FILE)
    checkpoint = download(REPOSITORY, CHECKPOINT_FILE, REVISION)
    with console.status("Converting to int8"):
        np.save(folder / EMBEDDINGS_FILE, read_embeddings(checkpoint))
        (folder / ENCODER_FILE).write_bytes(build_encoder(tuned(read_weights(checkpoint), tuning)).SerializeToString())


def ranker_weights() -> dict[str, Array]:
    return load_file(download(MINILM, CHECKPOINT_FILE, MINILM_REVISION))


def _build_rankers(folder: Path, tuning: Tuning) -> None:
    from email_categorizer.ranking_graph import build_minilm

    for file, changes in ((EMBEDDER, {}), (MATCHER, tuning)):
        (folder / file).write_bytes(build_minilm(tuned(ranker_weights(), changes)).SerializeToString())
    shutil.copyfile(download(MINILM, TOKENIZER_FILE, MINILM_REVISION), folder / VOCABULARY)
