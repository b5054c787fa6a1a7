"""Makes the notes folder and its private part. Hooks import this, so it stays light."""

from kb_distill.errors import UsageError
from kb_distill.settings import Settings


def make_folder(settings: Settings) -> None:
    if settings.folder.is_file():
        raise UsageError(f"{settings.folder} is a file, not a notes folder.")
    settings.private_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    ignore = settings.private_folder / ".gitignore"
    if not ignore.exists() or not ignore.stat().st_size:
        ignore.write_text("*\n")
