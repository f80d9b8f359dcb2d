import re
import runpy
from pathlib import Path

ROOT = Path(__file__).parents[3]


def test_the_example_names_the_faulty_module_and_no_other(capsys):
    runpy.run_path(str(ROOT / "examples/faulty_layer.py"))
    text = capsys.readouterr().out
    assert text.startswith("FAIL  1 of ")
    assert re.search(r"start here: .* at transformer\.h\.3\.mlp\.c_fc\n", text)


def test_the_code_of_the_manual_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/models.md").read_text()
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert len(blocks) >= 3
    exec("\n".join(blocks), {})
    printed = capsys.readouterr().out
    shown = re.search(r"```text\n(.*?)```", page, re.DOTALL)[1]

    def without_figures(text):
        return re.sub(r"[\d.,]+", "0", text).splitlines()

    assert set(without_figures(shown)) - {"0"} <= set(without_figures(printed))
