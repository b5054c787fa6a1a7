"""Model files: downloaded from Hugging Face once, then read from our own cache with no network and no hub import."""

import os
import shutil
import sys
from pathlib import Path

from kb_distill.errors import KbError, UsageError
from kb_distill.settings import MINILM, user_folder

WEIGHTS = Path(__file__).with_name("weights")  # the models that ship with the package
ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
REVISIONS = {MINILM: "751bff37182d3f1213fa05d7196b954e230abad9"}  # what the shipped models were fitted on


def fetch_models(embedding_model: str) -> None:
    """So that the first night needs no network."""
    model_file(MINILM, "tokenizer.json")
    model_file(embedding_model, "tokenizer.json")
    model_file(embedding_model, *ONNX_FILES)


def model_file(model: str, *choices: str) -> Path:
    """The first of these files that a model has. `model` is a folder, or a repository on Hugging Face."""
    local = Path(model).expanduser()
    named_folder = model.startswith(("/", "~", ".")) or local.is_absolute()
    folder = local if named_folder else user_folder("XDG_CACHE_HOME", ".cache") / model.replace("/", "--")
    for name in choices:
        if (folder / name).exists():
            return folder / name
    if not named_folder:
        for name in choices:
            if _download(model, name, folder / name):
                return folder / name
    raise UsageError(f"The embedding model {model} has no {' or '.join(choices)}.")


def _download(model: str, name: str, target: Path) -> bool:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read when the hub is imported
    import logging

    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError
    from huggingface_hub.utils.tqdm import disable_progress_bars

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    if not sys.stderr.isatty():
        disable_progress_bars()
    try:
        revision = REVISIONS.get(model)
        cached = try_to_load_from_cache(model, name, revision=revision)
        source = cached if isinstance(cached, str) else hf_hub_download(model, name, revision=revision, token=False)
    except RemoteEntryNotFoundError:
        return False
    except Exception as error:  # the hub client's failures share no base class
        raise KbError(
            f"Cannot download {model} from huggingface.co, which is needed once ({type(error).__name__})."
        ) from None
    target.parent.mkdir(parents=True, exist_ok=True)
    Path(shutil.copyfile(source, target.with_suffix(f".{os.getpid()}.part"))).replace(target)
    return True
