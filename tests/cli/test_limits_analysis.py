"""What `report`, `i1` and `neural` refuse for its size, and large inputs that must stay cheap."""

import numpy as np
import pytest
from neural_support import save_labelled, write_lines
from support import capped_refusal, read_csv, run

TRIALS = "observer,seed,condition,masking,step,category,response"
RECORDINGS = "site,image,category,repetition,time_ms,rate"
CHOICES = "stimulus,category,distractor,correct,masking"


def table(path, header, row, count):
    return write_lines(path, [header, *(row.format(i, i % 2, i % 1000) for i in range(count))])


@pytest.mark.parametrize(
    ("people", "row", "count", "words"),
    [
        (False, "n{0},,c,,,a,a", 2001, "over 2000 observers"),
        (False, "n,{0},c,,,a,a", 50001, "over 50000 participants and seeds"),
        (False, "n,,c{0},,,a,a", 10001, "over 10000 combinations of condition"),
        (False, "n,,c,mask{0}.png,,a,a", 65, "over 64 maskings"),
        (True, "p,,c,masked {0} ms,,a,a", 65, "over 64 maskings and target durations"),
        (False, "n,,c,,{0},a,a", 51, "over 50 steps"),
        (False, "n,,c,,,a{0},a", 10001, "over 10000 different categories"),
        (False, "n,{0},c{0},,,a,a", 1500, "over 2000000 combinations of a network's seed"),
        (True, "p{0},,c{0},,,a,a", 3200, "over 10000000 combinations of participant"),
    ],
)
def test_report(tmp_path, people, row, count, words):
    trials = table(tmp_path / "t.csv", TRIALS, row, count)
    assert words in capped_refusal("report", *["--human"] * people, trials, "-o", tmp_path / "out")


@pytest.mark.parametrize(
    ("command", "header", "row", "count", "words"),
    [
        ("i1", CHOICES, "i{0},a,b,1,", 16001, "over 16000 images"),
        ("i1", CHOICES, "i{0},a{0},b,1,", 1001, "category has over 1000 values"),
        ("i1", CHOICES, "i,a,b,1,mask{0}.png", 65, "over 64 maskings"),
        ("neural", RECORDINGS, "s,i,a,1,{0},0", 2001, "over 2000 values of time_ms"),
        ("neural", RECORDINGS, "s,i,a,1,1e{0},0", 9, "over an hour"),
        ("neural", RECORDINGS, "s{0},i{0},a{1},1,{0},0", 900, "most of their combinations have no row"),
        ("neural", RECORDINGS, "s,i,a,{0},{0},0", 1500, "most trials lack most of them"),
        ("neural", RECORDINGS + ",fold", "s,i{0},a{1},1,5,0,{0}", 1001, "fold has over 1000 values"),
    ],
)
def test_tables_of_the_neural_commands(tmp_path, command, header, row, count, words):
    assert words in capped_refusal(command, table(tmp_path / "t.csv", header, row, count), "-o", tmp_path / "out")


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        ((200001, 1, 1, 1), "200001 sites; the limit is 200000"),
        ((1, 16001, 1, 1), "16001 images; the limit is 16000"),
        ((1, 1, 1, 2001), "2001 time bins; the limit is 2000"),
        ((1, 2000, 1, 51), "over 100000000 scores"),
    ],
)
def test_safetensors_recordings(tmp_path, shape, words):
    labels = {"category": np.arange(shape[1]) % 1000, "time_ms": np.arange(shape[3])}
    file = save_labelled(tmp_path / "r.safetensors", {"rate": np.zeros(shape, np.uint8)}, **labels)
    assert words in capped_refusal("neural", file, "-o", tmp_path / "out")


def test_a_few_rows_of_very_many_properties(tmp_path):
    times = table(tmp_path / "t.csv", "image,category,ost_ms", "i{0},a{1},1{0}", 4)
    wide = table(tmp_path / "p.csv", "image" + "".join(f",p{n}" for n in range(501)), "i{0}" + ",{0}" * 501, 4)
    assert "properties to over 500" in capped_refusal("neural", times, "--properties", wide, "-o", tmp_path / "out")


def test_every_sweep_and_network_is_drawn_and_the_terminal_gets_their_means(tmp_path):
    rows = [f"n{n},s{s} k={k},10,{n % 11}" for n in range(41) for s in range(61) for k in (1, 2)]
    file = write_lines(tmp_path / "t.csv", ["observer,condition,n_trials,n_correct", *rows])
    summary = run("report", file, "-o", tmp_path / "out").stdout
    assert summary.splitlines()[5].split() == ["n3", "30.0"]
    points = read_csv(tmp_path / "out/sweeps.csv")
    assert len({(row["panel"], row["series"], row["x"]) for row in points}) == len(rows)
    assert (tmp_path / "out/accuracy.svg").read_text().count("h0") == len(rows)
    assert (tmp_path / "out/index.html").stat().st_size < 3e6


def test_a_huge_figure_stays_out_of_the_page(tmp_path):
    file = table(tmp_path / "t.csv", "condition,accuracy", "x" * 6000 + "{0},0.5", 900)
    run("report", file, "-o", tmp_path / "out")
    assert '<img src="accuracy.svg"' in (tmp_path / "out/index.html").read_text()
