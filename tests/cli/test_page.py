"""The HTML report in a real browser."""

import html
import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
HOSTILE = '</script><img src=x onerror="document.title=1"><!--'

# Appended to the page: uses it as a reader would, and leaves what it saw for the test.
PROBE = """<script>
const all = selector => [...document.querySelectorAll(selector)];
const names = () => all("#rows td.name").map(cell => cell.textContent);
const sortBy = heading => (all("th button").find(button => button.textContent === heading).click(), names());
const seen = {
  verdict: all("h1")[0].textContent, rows: names(), byError: sortBy("max abs"), reversed: sortBy("max abs"),
  bars: all("#chart rect").length, heatMaps: all(".heat-map").length, histograms: all(".histogram").length,
  causes: all(".causes li").map(item => item.textContent), images: all("img").length,
  cells: all("#grid .cell").length, suspects: all(".suspect-label").map(label => label.textContent),
  labels: all("#grid text, #chart text").map(label => label.textContent),
  cards: all("details").map(card => [card.querySelector("b").textContent, card.offsetTop]),
  breaks: all("#rows td.name").map(cell => cell.querySelectorAll("wbr").length),
  brokenShapes: all("svg *").filter(shape => [...shape.attributes].some(a => /NaN|Infinity/.test(a.value))).length,
};
Object.assign(all("#filter")[0], {value: "TAIL"}).dispatchEvent(new Event("input"));
document.body.replaceChildren(Object.assign(document.createElement("output"),
                                            {textContent: JSON.stringify({...seen, filtered: names()})}));
</script>"""


def browse(page):
    Path("probed.html").write_text(Path(page).read_text("utf-8") + PROBE, "utf-8")
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"]
    command = [CHROMIUM, "--headless", "--no-sandbox", "--disable-gpu", "--user-data-dir=profile", *offline]
    command += ["--enable-logging=stderr", "--dump-dom", Path("probed.html").resolve().as_uri()]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, check=True)
    assert "CONSOLE" not in result.stderr
    return json.loads(html.unescape(re.search("<output>(.*)</output>", result.stdout)[1]))


def test_the_page_refers_to_nothing_outside(tolera, noise):
    tolera.diff(noise, -noise, "--html", "report.html")
    page = Path("report.html").read_text("utf-8")
    assert re.findall(r"https?://[^\"']+", page) == ["http://www.w3.org/2000/svg"]  # a namespace, not an address
    assert "default-src 'none'" in page


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_the_page_draws_sorts_and_keeps_names_as_text(tolera, noise):
    tail, spoiled = noise.copy(), noise[0].copy()
    tail[:, 64:] = 0
    spoiled[3] = np.nan
    actual = {"fine": noise, "tail": tail, HOSTILE: noise + 100, "nan": spoiled, "turned": noise.T, "extra": noise}
    expected = {"fine": noise, "tail": noise, HOSTILE: noise, "nan": noise[0], "turned": noise}
    assert tolera.diff(actual, expected, "--html", "report.html").returncode == 1

    seen = browse("report.html")
    assert seen["verdict"].startswith("4 of 5 tensors differ")
    assert seen["rows"] == ["tail", HOSTILE, "nan", "turned", "extra", "fine"]
    assert seen["byError"] == [HOSTILE, "tail", "fine", "nan", "turned", "extra"]
    assert seen["reversed"] == ["fine", "nan", "tail", HOSTILE, "turned", "extra"]
    assert seen["filtered"] == ["tail"]
    assert (seen["bars"], seen["heatMaps"], seen["histograms"]) == (6, 3, 3)
    assert any("[:, 64:70]" in cause for cause in seen["causes"])
    assert (seen["images"], seen["brokenShapes"]) == (0, 0)


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_the_page_of_a_model_starts_with_the_suspect_and_folds_copies_of_a_cache(tolera, noise):
    long = "model.language_model.decoder.layers.{}.cross_attention.output_projection"
    templates = [long, "model.cache.layers.{}.keys", "output.cache.layers.{}.keys"]
    expected = {template.format(layer): noise for template in templates for layer in range(6)}
    faults = {long.format(3): 2 * noise, "output.cache.layers.5.keys": -noise}
    assert tolera.diff(expected | faults, expected, "--html", "report.html").returncode == 1

    seen = browse("report.html")
    (suspect, top), (other, _) = seen["cards"]
    assert (suspect, other) == tuple(faults) and top < 300
    assert long.format("*") in seen["labels"]
    assert "model.cache.layers.0.keys and 1 copy" in seen["rows"]
    # A copy that differs keeps its row.
    assert [name for name in seen["rows"] if name.startswith("output")] == [other]
    assert set(seen["breaks"]) == {4, 6}
