import re
import runpy
from pathlib import Path

ROOT = Path(__file__).parents[3]


def test_the_example_names_the_faulty_module_and_no_other(capsys):
    runpy.run_path(str(ROOT / "examples/faulty_layer.py"))
    text = capsys.readouterr().out
    assert text.startswith("FAIL  1 of ")
    assert re.search(r"start here: .* at transformer\.h\.3\.mlp\.c_fc\n", text)
