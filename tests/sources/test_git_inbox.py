import shutil
import subprocess

import pytest

from ingest import limits
from tests.sources.samples import Read, mail

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def git(*arguments, data=None):
    subprocess.run(["git", *map(str, arguments)], input=data, check=True, capture_output=True)


def repository(path, *trees):
    """A bare repository with one commit for each tree. HEAD names a branch that does not exist."""
    git("init", "--bare", "--initial-branch=other", path)
    script = b""
    for tree in trees:
        script += b"commit refs/heads/master\ncommitter A <a@example.org> 1700000000 +0000\ndata 0\ndeleteall\n"
        for name, data in tree.items():
            script += b"M 100644 inline %s\ndata %d\n%s\n" % (name.encode(), len(data), data)
    git(f"--git-dir={path}", "fast-import", data=script)
    return path


def test_version_2_leaves_out_what_was_removed(tmp_path):
    a, spam, back = mail("a"), mail("spam"), mail("back")
    history = [{"m": a}, {"m": spam}, {"m": back}, {"d": spam}, {"d": back}, {"m": back}, {"m": b""}]
    read = Read(repository(tmp_path / "list.git", *history))
    assert (read.names, read.failures) == (["back", "a"], [])
    assert [each.cause for each in read.ignored] == ["removed from the archive"] * 2


def test_a_removal_reaches_back_into_an_earlier_epoch(tmp_path):
    repository(tmp_path / "git/9.git", {"m": mail("a")}, {"m": mail("spam")})
    repository(tmp_path / "git/10.git", {"d": mail("spam")}, {"m": mail("b")})
    repository(tmp_path / "all.git")
    (tmp_path / "git/beside.eml").write_bytes(mail("c"))
    read = Read(tmp_path)
    assert (read.names, read.failures) == (["b", "a", "c"], [])


def test_version_1_is_its_newest_tree(tmp_path):
    a, b, spam = ({f"{name}0/{'1' * 38}": mail(name)} for name in "abc")
    assert Read(repository(tmp_path / "list.git", a, a | spam, a | b)).names == ["a", "b"]


def test_a_clone_with_a_working_tree_gives_all_mail_once(tmp_path):
    origin = repository(tmp_path / "list.git", {"m": mail("a")}, {"m": mail("b")})
    git("clone", "--branch=master", origin, tmp_path / "clone")
    assert Read(tmp_path / "clone").names == ["b", "a"]


def test_a_repository_of_code_is_no_inbox(tmp_path):
    repository(tmp_path / "code.git", {"main.c": mail("a")})
    read = Read(tmp_path)
    assert (read.items, [each.cause for each in read.ignored]) == ([], ["a git repository, but no public-inbox"])


def test_an_oversized_mail_alone_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ITEM_BYTES", 1000)
    read = Read(repository(tmp_path / "0.git", {"m": mail("a")}, {"m": mail("big", "x" * 300_000)}))
    assert (read.names, read.causes) == (["a"], ["larger than the limit of 1,000 bytes"])


def test_without_git_the_failure_says_so(tmp_path, monkeypatch):
    path = repository(tmp_path / "0.git", {"m": mail("a")})
    monkeypatch.setenv("PATH", "")
    assert Read(path).causes == ["reading a git repository needs the git command, which is not installed"]
