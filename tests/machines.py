"""A person with two machines, whose notes folders are clones of one git repository."""

import subprocess

from conftest import Kb


class Machine(Kb):
    def __init__(self, folder):
        folder.mkdir()
        super().__init__(folder)
        self.log.touch()

    def git(self, *arguments, check=True):
        identity = ["-c", "user.name=Sam", "-c", "user.email=sam@example.com", "-c", "init.defaultBranch=main"]
        done = subprocess.run(["git", *identity, *map(str, arguments)], cwd=self.out, capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done

    def commit(self):
        if not (self.out / ".git").exists():
            self.git("init")
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "Notes")

    def clone(self, name):
        self.commit()
        other = Machine(self.folder.with_name(name))
        self.git("clone", self.out, other.out)
        return other

    def pull(self, other, *options, check=True):
        """Returns whether it merged without a conflict."""
        self.commit()
        other.commit()
        return self.git("pull", "--no-rebase", "--no-edit", *options, other.out, "main", check=check).returncode == 0

    def is_clean(self):
        return not self.git("status", "--porcelain").stdout

    def shared(self):
        """All the text that another machine gets."""
        names = self.git("ls-files", "-z", "--cached", "--others", "--exclude-standard").stdout.split("\0")
        return "".join(f"{name}\n{(self.out / name).read_text()}" for name in names if (self.out / name).is_file())

    def knowledge(self):
        """Without the queue, which is each machine's own."""
        shared = {claim["id"]: claim for claim in self.rows("claims") if claim["status"] in ("active", "superseded")}
        return [claim | {"conflicts_with": shared.keys() & claim["conflicts_with"]} for claim in shared.values()]


def meet(one, other):
    """Each takes in what the other has done, and runs."""
    for puller, source in ((one, other), (other, one), (one, other)):
        puller.pull(source)
        puller.run()
