"""The forms that a zip archive can take, as Python's zipfile writes them."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pytest

ARRAYS = {"a": np.arange(300.0), "empty": np.zeros(0), "größe": np.arange(5, dtype=np.int8)}


class Pipe(io.BytesIO):
    """Without seeking, each member's sizes follow its data."""

    def seek(self, *_):
        raise OSError


def archive_of(arrays, *, into=io.BytesIO, method=zipfile.ZIP_STORED, comment=b""):
    buffer = into()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        archive.comment = comment
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array)
            archive.filelist[-1].comment = comment
    return buffer.getvalue()


def diff(tolera, content):
    Path("actual.npz").write_bytes(content)
    return tolera("diff", "actual.npz", tolera.save("expected", ARRAYS), "--exact")


@pytest.mark.parametrize("zip64_from", [0, 200, 1 << 31])
@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("form", [{}, {"into": Pipe}, {"comment": b"c" * 65535}])
def test_every_form_gives_the_same_values(tolera, monkeypatch, zip64_from, method, form):
    with monkeypatch.context() as patch:
        patch.setattr(zipfile, "ZIP64_LIMIT", zip64_from)
        content = archive_of(ARRAYS, method=method, **form)
    assert diff(tolera, content).stdout.startswith("PASS  all 3 tensors")


def with_bytes(content, signature, at, value):
    at += content.rindex(signature)
    return content[:at] + value + content[at + len(value) :]


@pytest.mark.parametrize(
    "signature, at, value, cause",
    [
        (b"PK\1\2", 8, b"\1", "is encrypted"),
        (b"PK\1\2", 10, b"\x0c", "zip method 12"),
        (b"PK\1\2", 0, b"XX", "no entry"),
        (b"PK\1\2", 28, b"\xff\xff", "ends inside an entry"),
        (b"PK\1\2", 42, b"\xff\xff\xff\x7f", "truncated"),
        (b"PK\3\4", 0, b"XX", "has no header"),
        (b"PK\3\4", 28, b"\x30", "overlaps the directory"),
        (b"PK\5\6", 4, b"\1", "split zip archive"),
        (b"PK\5\6", 10, b"\2", "claims 2 members, but lists 3"),
    ],
)
def test_what_cannot_be_read_is_refused(tolera, signature, at, value, cause):
    result = diff(tolera, with_bytes(archive_of(ARRAYS), signature, at, value))
    assert (result.returncode, cause in result.stderr) == (2, True), result.stderr
