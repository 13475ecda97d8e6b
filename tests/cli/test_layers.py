"""The includes against the order of the folders in docs/architecture.md."""

import re

from support import ROOT


def test_a_folder_includes_only_from_those_above_it():
    table = (ROOT / "docs/architecture.md").read_text().split("| Folder |")[1].split("\n\n")[0]
    layers = [name for cell in re.findall(r"^\| (`.*?`) \|", table, re.M) for name in re.findall(r"\w+", cell)]
    assert sorted(layers) == sorted(folder.name for folder in (ROOT / "src").iterdir())
    wrong = []
    for path in [*ROOT.glob("src/**/*.[ch]*"), *ROOT.glob("include/**/*.h")]:
        top, own, *_ = path.relative_to(ROOT).parts
        allowed = ["stimkiln", *(layers[: layers.index(own) + 1] if top == "src" else [])]
        included = re.findall(r'#include "(.*?)"', path.read_text())
        wrong += [f"{path}: {name}" for name in included if name.split("/")[0] not in allowed]
    assert not wrong
