"""The compiler's flags, and the source archive."""

import platform
import shutil
import tarfile

import pytest
from making import make, output
from support import ROOT, run


def test_other_flags_compile_again_and_other_rules_do_not(tmp_path):
    def compiles(*settings, **environment):
        return "CC " in make(f"BUILD={tmp_path}", tmp_path / "src/base/random.o", *settings, **environment)

    assert compiles()
    assert not compiles("--what-if=Makefile", "--what-if=make/flags.mk", "LDFLAGS=-s")
    assert compiles("CPPFLAGS=-DA='\"#, $$\"'")
    assert not compiles("CPPFLAGS=-DA='\"#, $$\"'")
    assert compiles()


@pytest.mark.parametrize("setting", ["CFLAGS=-Ofast", "LDFLAGS=-ffast-math", "CC=cc -fassociative-math"])
def test_fast_math_is_refused(tmp_path, setting):
    assert "would change stimuli" in make(f"BUILD={tmp_path}", setting, succeeds=False)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="reads x86 instructions")
def test_no_flag_brings_fused_multiply_adds(tmp_path):
    made = tmp_path / "src/image/taps.o"
    make(f"BUILD={tmp_path}", made, "CFLAGS=-O3 -march=skylake-avx512 -mfma -ffp-contract=fast -mfpmath=387")
    code = output("objdump", "-d", made)
    assert "mulsd" in code
    assert not any(instruction in code for instruction in ["vfm", "vfnm", "vmul", "fmul"])


@pytest.mark.skipif(not (shutil.which("git") and (ROOT / ".git").exists()), reason="needs git")
def test_the_archive_has_every_file_of_the_repository(tmp_path):
    make("dist", f"PACKAGES={tmp_path}")
    name = f"stimkiln-{run('--version').stdout.split()[1]}"
    with tarfile.open(tmp_path / f"{name}.tar.gz") as archive:
        packed = set(archive.getnames())
    tracked = output("git", "ls-files", "-z", cwd=ROOT).split("\0")[:-1]
    assert not {f"{name}/{path}" for path in tracked if (ROOT / path).exists()} - packed
