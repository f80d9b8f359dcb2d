"""--save-map and --map."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).parent
HEAD = "# tolera map 1\nactual\texpected\tlayout\n"
SOURCE = np.random.default_rng(1).standard_normal((8, 6), np.float32)
CONVERTED = {
    "plain": SOURCE,
    "turned": SOURCE.T.reshape(2, 3, 8),
    "rope": SOURCE[[0, 2, 1, 3, 4, 6, 5, 7]],
    "halves": np.roll(SOURCE, 4, 0),
    "lanes": SOURCE[:, [1, 0, 3, 2, 5, 4]],
    "#a\tb": np.roll(SOURCE, 2, 0),
}


def from_spreadsheet(text, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([*line.split("\t"), "", ""][:4] for line in [*text.splitlines(), ""])
    return out.getvalue()


def with_other_columns(text):
    def rearranged(line):
        actual, expected, layout = line.split("\t")
        return "\t".join([expected, "note", layout, actual])

    return "\n".join(line if line.startswith("#") else rearranged(line) for line in text.splitlines())


SAVED_AS = {
    "other columns": with_other_columns,
    "it is": lambda text: text,
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "typed": lambda text: text.replace("\t\n", "\n").replace("\t", " \t").replace(", ", ",").rstrip(),
    "commas": from_spreadsheet,
    "semicolons": lambda text: from_spreadsheet(text, delimiter=";"),
    "quoted": lambda text: from_spreadsheet(text, delimiter="\t", quoting=csv.QUOTE_ALL),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_stored_map_still_holds_however_it_was_saved(tolera, form):
    Path("map").write_bytes(SAVED_AS[form]((HERE / "map-version-1.tsv").read_text()).encode())
    report = tolera.report(CONVERTED, {"source": SOURCE}, "--map", "map", "--exact")
    assert report["ok"]
    assert [(tensor["name"], tensor["partner"]) for tensor in report["tensors"]] == [
        (name, "source") for name in CONVERTED
    ]


def test_a_map_is_saved_and_just_its_pairs_are_used(tolera, noise):
    sides = {"a": noise.T, "same": noise + 9, "extra": noise[0]}, {"b": noise, "same": noise + 9}
    assert tolera.diff(*sides, "--pair", "content", "--any-layout", "--save-map", "map").returncode == 1
    assert Path("map").read_text() == HEAD + "a\tb\ttranspose(1, 0)\nsame\tsame\t\nextra\t\t\n"
    Path("map").write_text(HEAD + "a\tb\n")
    report = tolera.report(*sides, "--map", "map")
    assert [tensor["status"] for tensor in report["tensors"]] == [
        "shape",
        "only_actual",
        "only_actual",
        "only_expected",
    ]


def test_odd_names_survive_and_stay_text(tolera):
    names = ["=1+1", "-x", "@a", "#b", " c ", "d\te\nf\r", 'g"h', "i\\x41", "0.10", "007", "(unnamed)", ";", "é,字"]
    actual = {name: np.float32([i, i + 0.5]) for i, name in enumerate(names)}
    expected = {name + "'": values for name, values in actual.items()}
    found = tolera.report(actual, expected, "--pair", "content", "--save-map", "map")
    assert found["ok"]
    rows = Path("map").read_text().splitlines()[2:]
    assert len(rows) == len(names)
    assert not any(row.startswith(tuple("=-@# 0")) for row in rows)
    Path("map").write_text(from_spreadsheet(Path("map").read_text()))
    assert tolera.report(actual, expected, "--map", "map") == found


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("plain\tsource\n", "line 1: a map is UTF-8 text that starts with '# tolera map 1'"),
        ("# tolera map 2\n", "line 1: the map has version '2'"),
        ("# tolera map 1\nplain\tsource\n", "line 2: the headings must be"),
        (HEAD, "the map has no pair"),
        (HEAD + "plain source\n", "line 3: it has one cell"),
        (HEAD + "plain\tsource\t\tx\n", "line 3: it has 4 cells"),
        (HEAD + "\nplain\tsauce\n", "line 4: expected has no tensor 'sauce'"),
        (HEAD + "plain\tsource\nplain\tsource\n", "line 4: 'plain' already has this partner, on line 3"),
        (HEAD + "pl\\ain\tsource\n", "line 3: the name 'pl\\ain' has a backslash"),
        (HEAD + '"plain\tsource\n', "line 3: a quotation mark is not closed"),
        (HEAD + "plain\tsource\tT\n", "line 3: the layout of 'source' cannot be used: it has 'T' where transpose"),
        (HEAD + "plain\tsource\ttranspose(1, 1)\n", "needs each axis of the shape [8, 6] once"),
        (HEAD + "plain\tsource\ttranspose(1, 0\n", "it ends where ',' or ')' should follow"),
        (HEAD + "plain\tsource\treshape(4611686018427387916, 4)\n", "does not have 48 elements"),
        (HEAD + "plain\tsource\ttake(2, 0:8)\n", "has no axis 2"),
        (HEAD + "plain\tsource\ttake(0, 0:4, 0:4)\n", "each of the 8 indices of axis 0 once"),
        (HEAD + "plain\tsource\ttake(0, 0:9223372036854775807)\n", "each of the 8 indices"),
        (HEAD + "plain\tsource\ttake(1, i ^ 2)\n", "each of the 6 indices"),
    ],
)
def test_a_faulty_map_is_refused_with_its_line(tolera, text, message):
    Path("map").write_text(text)
    result = tolera.diff(CONVERTED, {"source": SOURCE}, "--map", "map")
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_saving_replaces_only_a_map_that_is_no_input(tolera, noise):
    Path("notes").write_text("mine")
    Path("link").symlink_to("notes")
    Path("map").write_text(HEAD + "(unnamed)\t(unnamed)\n# mine\n")
    tolera.diff(noise, noise)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for target, cause in [
        ("notes", "no map"),
        ("link", "no map"),
        ("actual.npy", "input"),
        ("map", "input"),
        (".", "no file"),
        ("no/map", "No such"),
    ]:
        result = tolera("diff", "actual.npy", "expected.npy", "--map", "map", "--save-map", target)
        assert result.returncode == 2
        assert cause in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    assert tolera.diff(noise, noise, "--save-map", "map").returncode == 0
    assert Path("map").read_text() == HEAD + "(unnamed)\t(unnamed)\t\n# mine\n"


def test_names_with_controls_are_spelled_out_and_come_back(tolera):
    hidden = "\x1b\x7f\x85\x9b\xad\u061c\u200b\u200e\u200f\u2028\u2029\u202a\u202e\u2066\u2069\ufeff\U000e0041"
    actual = {f"é{character}字": np.float32([i, i + 0.5]) for i, character in enumerate(hidden)}
    expected = {name + "'": values for name, values in actual.items()}
    # As an earlier release has written it.
    Path("map").write_text("# tolera map 1\nactual\texpected\tlayout\tnotes\né\u202e字\té\u202e字'\t\tseen\n")
    found = tolera.report(actual, expected, "--pair", "content", "--save-map", "map")
    text = Path("map").read_text()
    assert not set(hidden) & set(text) and text.count("é") == 2 * len(hidden) and "'\t\tseen\n" in text
    again = tolera.report(actual, expected, "--map", "map")
    assert found["ok"] and sorted(again["tensors"], key=str) == sorted(found["tensors"], key=str)


NOTED = """# tolera map 1
# my conversion
who\texpected\tlayout\tactual\tnotes

me\tsame\t\tsame\tchecked, twice
# about the next
you\tb\t\ta\tnot transposed
\tgone\t\tgone\twhere is it?
\told\t\told\t
# the end
"""
SAVED_OVER = """# tolera map 1
# my conversion
who\texpected\tlayout\tactual\tnotes

me\tsame\t\tsame\tchecked, twice
# about the next
# was: you\tb\t\ta\tnot transposed
\tb\ttranspose(1, 0)\ta\t
# was: \tgone\t\tgone\twhere is it?
# the end
\tnew\t\tnew\t
"""


def save_over(tolera, noise, text):
    sides = {"a": noise.T, "same": noise + 9, "new": noise[0]}, {"b": noise, "same": noise + 9, "new": noise[0]}
    Path("map").write_bytes(text.encode())
    assert tolera.report(*sides, "--pair", "content", "--any-layout", "--save-map", "map")["ok"]
    assert tolera.report(*sides, "--map", "map")["ok"]
    return Path("map").read_bytes().decode()


def test_saving_keeps_comments_and_notes_in_their_places(tolera, noise):
    assert save_over(tolera, noise, NOTED) == SAVED_OVER
    assert save_over(tolera, noise, SAVED_OVER) == SAVED_OVER
    assert save_over(tolera, noise, SAVED_AS["Windows"](NOTED)) == SAVED_AS["Windows"](SAVED_OVER)


@pytest.mark.parametrize("dialect", [{}, {"delimiter": ";"}, {"delimiter": "\t", "quoting": csv.QUOTE_ALL}])
def test_saving_keeps_the_notes_of_a_spreadsheet(tolera, noise, dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(line.split("\t") for line in NOTED.splitlines())
    saved = save_over(tolera, noise, out.getvalue())
    assert ["me", "same", "", "same", "checked, twice"] in csv.reader(io.StringIO(saved), **dialect)
    assert all(note in saved for note in ("my conversion", "not transposed", "where is it?", "the end"))
    assert save_over(tolera, noise, saved) == saved


def test_saving_keeps_what_it_cannot_read(tolera, noise):
    saved = save_over(tolera, noise, HEAD + 'a\tb\t\tno heading\nsame\tsame\t\t"one\ntwo\nthree"\n')
    assert all(note in saved for note in ("no heading", "one", "two", "three"))
    for text in ("# tolera map 2\n# mine\n", "# tolera map 1\nfrom\tto\tnotes\n"):
        Path("map").write_text(text)
        result = tolera.diff(noise, noise, "--save-map", "map")
        assert result.returncode == 2 and "its notes could not be kept" in result.stderr
        assert Path("map").read_text() == text
