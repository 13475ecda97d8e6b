"""What `make install` leaves, used from elsewhere as a lab would."""

import os
import re
import shlex
import sys
from pathlib import Path

import pytest
from making import make, output
from support import PROGRAM, ROOT, read_csv, read_images

BUILT = Path(PROGRAM).parent


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Staged in one place and moved to another, as packages are."""
    folder = tmp_path_factory.mktemp("installed")
    assert "CC " not in make("install", f"DESTDIR={folder}/a stage", f"PREFIX={folder}/prefix", umask=0o077)
    return Path(f"{folder}/a stage{folder}/prefix").rename(folder / "prefix")


@pytest.fixture(scope="module")
def commands(prefix):
    found = re.findall(r"^  (\w+) ", output(prefix / "bin/stimkiln", "help"), re.MULTILINE)
    assert {"build", "eval", "report", "init", "help"} < set(found)
    return {name: re.findall(r"^  --([\w-]+)", output(PROGRAM, "help", name), re.MULTILINE) for name in found}


def compiler_flags(prefix, *which):
    return shlex.split(output("pkg-config", *which, "stimkiln", PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig"))


@pytest.fixture(scope="module")
def example(prefix):
    source, program = prefix / "share/doc/stimkiln/examples/pipeline.c", prefix.parent / "pipeline"
    output("cc", "-Wall", "-Werror", source, "-o", program, *compiler_flags(prefix, "--cflags", "--libs"))
    return program


def test_everyone_can_read_it_and_nothing_leads_back_to_the_checkout(prefix):
    for path in prefix.rglob("*"):
        assert path.stat().st_mode & 0o004, path
        assert not path.resolve().is_relative_to(ROOT.resolve()), path
    for binary in ["bin/stimkiln", "lib/libstimkiln.so"]:
        output("strip", "-o", prefix.parent / "stripped", prefix / binary)
        assert os.fsencode(f"{ROOT.resolve()}/") not in (prefix.parent / "stripped").read_bytes()


def test_the_example_and_the_starter_study_agree(prefix, example, tmp_path):
    output(prefix / "bin/stimkiln", "init", tmp_path)
    output(prefix / "bin/stimkiln", "run", "study.yaml", "-o", "out", cwd=tmp_path)
    said = output(example, cwd=tmp_path)
    rows, images = read_images(tmp_path / "out/sets/test")
    assert f"{len(rows)} stimuli; {rows[0]['id']} starts with the value {images.flat[0]}" in said
    assert read_csv(tmp_path / "run/trials.csv") == read_csv(tmp_path / "out/runs/test/cornet_z-1/trials.csv")
    assert {row["condition"] for row in read_csv(tmp_path / "report/accuracy.csv")} >= {"control", "low_pass"}


def test_a_program_that_writes_decimal_commas_is_refused(prefix, tmp_path):
    (tmp_path / "ascii").write_text("<code_set_name> ANSI_X3.4-1968\nCHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n")
    (tmp_path / "rules").write_text('LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n')
    output("localedef", "-c", "-f", "./ascii", "-i", "./rules", "./comma", cwd=tmp_path, succeeds=False)  # it warns
    start = '__attribute__((constructor)) static void start(void) { setlocale(LC_NUMERIC, "comma"); }'
    (tmp_path / "start.c").write_text(f"#include <locale.h>\n{start}")
    source = prefix / "share/doc/stimkiln/examples/pipeline.c"
    output("cc", source, "start.c", *compiler_flags(prefix, "--cflags", "--libs"), cwd=tmp_path)
    said = output(
        "./a.out", prefix / "share/stimkiln/recipes/demo.yaml", cwd=tmp_path, succeeds=False, LOCPATH=tmp_path
    )
    assert "setlocale(LC_NUMERIC" in said


@pytest.mark.skipif(not (BUILT / "stimkiln-cuda.so").exists(), reason="needs the CUDA toolkit")
def test_the_program_and_the_library_load_the_installed_cuda_module(prefix, example, tmp_path):
    output("cc", "-shared", "-x", "c", os.devnull, "-o", tmp_path / "libcuda.so.1")  # a driver that knows no GPU
    recipe = "{objects: {from: [{cutouts: %s}], categories: [cat, bus], per_category: 2}, conditions: {control: []}}"
    (tmp_path / "recipe.yaml").write_text(recipe % (prefix / "share/stimkiln/assets/objects"))
    evaluation = [prefix / "bin/stimkiln", "eval", "set", "--model", "cornet_z", "--weights", "random:1", "-o", "run"]
    for command in [[example], evaluation]:
        said = output(*command, cwd=tmp_path, LD_LIBRARY_PATH=tmp_path, LD_DEBUG="files")
        assert f"calling init: {prefix}/lib/stimkiln/stimkiln-cuda.so" in said


def test_training_is_offered_the_installed_python_package(prefix, tmp_path):
    (tmp_path / "python3").write_text(f"#!/bin/sh\n{sys.executable} -c 'import stimkiln; exit(stimkiln.__file__)'")
    (tmp_path / "python3").chmod(0o755)
    study = [
        prefix / "share/stimkiln/recipes/demo-study.yaml",
        "--set",
        "fine_tuning.set=demo",
        "--set",
        "eval.set=demo",
    ]
    path = f"{tmp_path}:{os.environ['PATH']}"
    said = output(
        prefix / "bin/stimkiln", "run", *study, "-o", tmp_path / "out", succeeds=False, PATH=path, PYTHONPATH=""
    )
    assert f"{prefix}/share/stimkiln/python/stimkiln/__init__.py" in said


@pytest.mark.parametrize(("compiler", "language", "standard"), [("cc", "c", "c11"), ("c++", "c++", "c++11")])
def test_each_header_compiles_alone(prefix, tmp_path, compiler, language, standard):
    for header in (prefix / "include/stimkiln").iterdir():
        (tmp_path / header.stem).write_text(f"#include <stimkiln/{header.name}>\nint not_empty;\n")
    strict = ["-x", language, f"-std={standard}", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only"]
    output(compiler, *strict, *compiler_flags(prefix, "--cflags"), *tmp_path.iterdir())


def test_the_library_exports_what_the_headers_declare_and_cpp_links_to_it(prefix, tmp_path):
    headers = sorted((prefix / "include/stimkiln").iterdir())
    code = "\n".join(header.read_text() for header in headers)
    declared = set(re.findall(r"^(?!typedef|static)\w[\w *]*\b(sk_\w+)[(\[]", code, re.MULTILINE))
    exported = output("nm", "-D", "--defined-only", prefix / "lib/libstimkiln.so")
    assert {line.split()[-1] for line in exported.splitlines()} == declared
    uses = "".join(f"auto use_{name} = &{name};\n" for name in declared)
    (tmp_path / "all.cpp").write_text("".join(f'#include "{header}"\n' for header in headers) + uses + "int main() {}")
    output("c++", "all.cpp", *compiler_flags(prefix, "--cflags", "--libs"), cwd=tmp_path)


def test_the_man_page_has_every_command_and_option(prefix, commands):
    page = (prefix / "share/man/man1/stimkiln.1").read_text().replace("\\-", "-")
    sections = {section.split()[0]: section for section in page.split("\n.SS ")[1:]}
    assert list(sections) == list(commands)
    assert all(f"--{option}" in sections[name] for name, options in commands.items() for option in options)


def test_bash_completes_every_command_and_option(prefix, commands):
    def complete(*words):
        script = '. "$1"; shift; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _stimkiln "$1" "${@: -1}" "${@: -2:1}"'
        file = prefix / "share/bash-completion/completions/stimkiln"
        return output("bash", "-c", script + '; echo "${COMPREPLY[@]}"', "-", file, "stimkiln", *words).split()

    assert complete("") == complete("help", "") == list(commands)
    for name, options in commands.items():
        assert {f"--{option}" for option in options} <= set(complete(name, "--"))
    assert complete("export", "set", "--to", "p") == ["png", "psychopy"]
    assert complete("eval", "--model", "alexnet,resnet1") == ["alexnet,resnet18", "alexnet,resnet101"]
    assert complete("eval", "set", "-o", "") == []  # which leaves it to bash's file names


def test_uninstall_leaves_only_the_users_files(tmp_path):
    make("install", f"PREFIX={tmp_path}", f"LIBDIR={tmp_path}/lib64")
    (tmp_path / "share/stimkiln/recipes/mine.yaml").touch()
    make("uninstall", f"PREFIX={tmp_path}", f"LIBDIR={tmp_path}/lib64")
    assert [path.name for path in tmp_path.rglob("*") if not path.is_dir()] == ["mine.yaml"]
