import bz2
import gzip
import io
import lzma
import tarfile
import tracemalloc
import zipfile
import zlib

import pytest

from ingest import limits
from tests.sources.samples import mail, mbox, read_bytes, tarred, zipped

TWO = mbox(mail("a"), mail("b"))
PACKERS = {
    "gzip": gzip.compress,
    "xz": lzma.compress,
    "bzip2": bz2.compress,
    "zip": lambda data: zipped({"inner": data}),
    "tar": lambda data: tarred({"inner": data}),
}
BOMB = "expands to more than 500 times its size"


@pytest.mark.parametrize("outer", PACKERS)
@pytest.mark.parametrize("inner", PACKERS)
def test_any_container_in_any_other(tmp_path, outer, inner):
    read = read_bytes(tmp_path, PACKERS[outer](PACKERS[inner](TWO)))
    assert (read.names, read.failures) == (["a", "b"], [])


@pytest.mark.parametrize("kind", ["gzip", "xz", "bzip2"])
def test_compressed_files_may_be_joined(tmp_path, kind):
    assert read_bytes(tmp_path, PACKERS[kind](TWO) + PACKERS[kind](mbox(mail("c")))).names == ["a", "b", "c"]


@pytest.mark.parametrize("kind", PACKERS)
def test_a_cut_off_container_is_a_failure(tmp_path, kind):
    whole = PACKERS[kind](TWO)
    read = read_bytes(tmp_path, whole[: 600 if kind == "tar" else len(whole) - 20])
    assert set(read.causes) == {f"the {kind} file is cut off"}


@pytest.mark.parametrize("end", [1024, 1100])
def test_a_tar_cut_between_members_is_noticed(tmp_path, end):
    read = read_bytes(tmp_path, tarred({"a": mail("a"), "b": mail("b")})[:end])
    assert (read.names, read.causes) == (["a"], ["the tar file is cut off"])


def test_a_wrong_checksum_is_a_failure(tmp_path):
    packed = bytearray(gzip.compress(tarred({"a": mail("a")})))
    packed[-6] ^= 1
    assert read_bytes(tmp_path, packed).causes[0].startswith("damaged gzip file")


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_bad_member_costs_only_itself(tmp_path, pack):
    members = {"a.eml": mail("a"), "b.gz": gzip.compress(TWO)[:30], "c.md": b"Notes", "d.eml": mail("d")}
    read = read_bytes(tmp_path, pack(members | {".git/x": mail("x"), "__MACOSX/._a.eml": b"\0\5\26\7"}))
    assert read.names == ["a", "d"]
    assert [each.location for each in read.failures + read.ignored] == [
        f"{tmp_path / 'input'}/{name}" for name in ("b.gz", "c.md")
    ]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_nothing_is_written_under_a_members_name(tmp_path, monkeypatch, pack):
    (tmp_path / "in").mkdir()
    monkeypatch.chdir(tmp_path / "in")
    read = read_bytes(tmp_path / "in", pack({"../up": mail("a"), str(tmp_path / "abs"): mail("b")}))
    assert sorted(read.names) == ["a", "b"]
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["in", "input"]


def test_links_in_a_tar_are_not_followed(tmp_path):
    (tmp_path / "private").write_bytes(mail("private"))
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "private")
        archive.addfile(link)
    read = read_bytes(tmp_path, buffer.getvalue())
    assert (read.items, read.causes) == ([], ["the archive holds no files"])


def test_a_zip_method_that_cannot_be_bounded_is_refused(tmp_path):
    read = read_bytes(tmp_path, zipped({"a": TWO}, zipfile.ZIP_BZIP2))
    assert read.causes == ["packed by a method other than deflate: unzip it first"]


def test_nesting_has_a_limit(tmp_path):
    data = TWO
    for _ in range(limits.ARCHIVE_DEPTH):
        data = gzip.compress(data)
    assert read_bytes(tmp_path, data).names == ["a", "b"]
    read = read_bytes(tmp_path, zipped({"deep": data, "fine": mail("c")}))
    assert (read.names, read.causes) == (["c"], [f"archives are nested more than {limits.ARCHIVE_DEPTH} deep"])


@pytest.mark.parametrize("kind", ["gzip", "xz", "zip"])
def test_a_bomb_alone_is_refused_in_little_memory(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(limits, "ITEM_BYTES", limits.MEGABYTE)
    monkeypatch.setattr(limits, "EXPANSION_FREE_BYTES", 2 * limits.MEGABYTE)
    bomb = mbox(mail("big", "x" * 24 * limits.MEGABYTE))
    (tmp_path / "input").write_bytes(data := tarred({"bomb": PACKERS[kind](bomb), "fine": mail("c")}))
    tracemalloc.start()
    read = read_bytes(tmp_path, data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (read.names, read.causes) == (["c"], [BOMB])
    assert peak < 14 * limits.MEGABYTE


def test_many_small_bombs_count_as_one(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FREE_BYTES", limits.MEGABYTE)
    small = gzip.compress(mail("small", "x" * (limits.MEGABYTE - 1000)))
    read = read_bytes(tmp_path, gzip.compress(tarred({str(number): small for number in range(100)})))
    assert len(read.items) < 10
    assert set(read.causes) == {BOMB}


def test_an_xz_file_that_asks_for_gigabytes_is_refused(tmp_path):
    packed = bytearray(lzma.compress(TWO))
    # The dictionary's size in the first block's header, and that header's checksum.
    packed[16] = 38
    packed[20:24] = zlib.crc32(packed[12:20]).to_bytes(4, "little")
    assert read_bytes(tmp_path, packed).causes == ["damaged xz file: Memory usage limit exceeded"]


def test_a_tar_header_of_megabytes_is_refused(tmp_path):
    read = read_bytes(tmp_path, tarred({"a": mail("a"), "n" * 2 * limits.MEGABYTE: mail("b")}))
    assert (read.names, read.causes) == (["a"], ["damaged tar file: an oversized header"])


def test_a_long_plain_line_is_no_bomb(tmp_path):
    assert read_bytes(tmp_path, bz2.compress(mail("long", "x" * 5 * limits.MEGABYTE))).names == ["long"]
