"""The report's page in Chromium."""

import re
import subprocess

import pandas as pd
from chromium import chromium_command
from run_support import evaluate
from simulated import SIZES, Report, networks, people

from recipes import build, save_objects

# It logs what a reader would trip over, and ends with an error of its own to show that errors are heard.
PROBE = """<script>
document.querySelectorAll("details").forEach(part => part.open = true);
for (const figure of document.querySelectorAll("svg")) {
  const frame = figure.getBoundingClientRect();
  for (const text of figure.querySelectorAll("text")) {
    const box = text.getBoundingClientRect();
    const inside = ["left", "top"].every(side => box[side] >= frame[side])
                && ["right", "bottom"].every(side => box[side] <= frame[side]);
    if (!inside) console.error("cut off: " + text.textContent);
  }
}
if (document.documentElement.scrollWidth > innerWidth) console.error("wider than the window");
console.error("figures: " + document.querySelectorAll("svg").length);
</script>"""


def console_of(page, profile):
    command = [*chromium_command(profile), "--dump-dom", "--enable-logging=stderr", page.as_uri()]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    return re.findall(r':CONSOLE[^\]]*\] "(.*)", source', result.stderr)


def test_the_page_alone_opens_without_errors_or_cut_text(tmp_path):
    save_objects(tmp_path / "objects")
    build(tmp_path, {"control": [], "blobs": [{"blobs": {"hidden": 0.4, "radius": [4, 9]}}]})
    evaluate(tmp_path / "set", tmp_path / "run")
    trials = networks().replace({"observer": {"e": "<img src=x> & a much longer name"}})
    timed = [trials.assign(step=1), trials.assign(step=0), trials.assign(step=1, masking="masked")]
    report = Report(tmp_path, tmp_path / "run", pd.concat(timed), "--human", people(), "--models", SIZES)
    (tmp_path / "sent.html").write_text(report.page.replace("</body>", PROBE + "</body>"))
    figures = len(list(report.folder.glob("*.svg")))
    assert figures > 20
    assert console_of(tmp_path / "sent.html", tmp_path / "profile") == [f"figures: {figures}"]
