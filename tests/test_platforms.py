import os
from pathlib import Path

from conftest import CENTS, said


def test_a_forced_ascii_locale_changes_nothing(kb):
    kb.add(said("Le café doit toujours être moulu le matin.", project="café"))
    environment = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    process = kb.spawn("run", kb.log, "--keep-all", env=environment)
    _, trouble = process.communicate()
    assert (process.returncode, trouble) == (0, "")
    assert kb.note("moulu").parent.name == "café"


def test_a_run_works_where_path_cannot_tell_a_mount(kb, monkeypatch):
    monkeypatch.delattr(Path, "is_mount")  # on Windows it raises, before Python 3.12
    kb.run(said(CENTS))
    assert kb.texts() == [CENTS]
