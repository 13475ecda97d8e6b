"""`stimkiln init`: a project that runs as it is, and never costs the user a file."""

import resource
import shutil

import pytest
from support import read_csv, refusal, run

from recipes import save_objects


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def project(tmp_path):
    run("init", tmp_path / "new/project")
    return tmp_path / "new/project"


def test_the_study_takes_a_users_objects_after_one_edit(project):
    moved = project.rename(project.with_name("moved"))
    save_objects(moved / "mine")
    recipe = moved / "recipe.yaml"
    recipe.write_text(recipe.read_text().replace("cutouts: samples/objects", "cutouts: mine"))
    assert "report" in run("run", "study.yaml", "-o", "out", "--dry-run", cwd=moved).stdout
    run("build", recipe, "-o", moved / "set")
    rows = read_csv(moved / "set/stimuli.csv")
    assert {row["category"] for row in rows} == {path.name for path in (moved / "mine").iterdir()}
    assert {row["condition"] for row in rows} == {"control", "clutter", "blobs", "apertures", "low_pass"}


@pytest.mark.parametrize("name", ["recipe.yaml", "study.yaml", "samples/objects/cat/cat1.png", "samples"])
def test_a_users_file_stops_it(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("mine")
    assert name.split("/")[0] in refusal("init", tmp_path)
    assert list(contents(tmp_path).values()) == [b"mine"]


def test_it_writes_through_no_link(tmp_path):
    (tmp_path / "study.yaml").symlink_to("elsewhere")
    assert "study.yaml is already there" in refusal("init", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["study.yaml"]


def test_a_second_call_adds_what_is_missing_and_keeps_edited_samples(project):
    (project / "samples/objects/cat/cat1.png").write_text("mine")
    before = contents(project)
    (project / "study.yaml").unlink()
    run("init", project)
    assert contents(project) == before


def test_after_a_full_disk_it_completes(project):
    whole = contents(project)
    shutil.rmtree(project)
    run("init", project, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)))
    assert not list(project.glob("[!.]*"))
    run("init", project)
    assert contents(project) == whole


def test_an_empty_path_is_not_the_current_folder(tmp_path):
    assert "DIR is empty" in refusal("init", "", cwd=tmp_path)
    assert "-o DIR is empty" in refusal("demo", "-o", "", cwd=tmp_path)
    assert not contents(tmp_path)
