"""`--out` replaces the command's own earlier output, and never a user's file."""

import base64

import onnx
import pytest
from matplotlib.figure import Figure

from bdpi_agent.cli.main import main
from bdpi_agent.research.reports.page import Page


def report(folder, *names, height=1):
    page = Page(folder)
    for name in names:
        page.picture(name, Figure((1, height)), "")
    page.save()


def contents(folder):
    return {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def test_a_report_leaves_a_users_page_alone(tmp_path, capsys):
    run, site = str(tmp_path / "run"), tmp_path / "site"
    assert main(["train", "FrozenLake-v1", "--steps", "20", "--run-dir", run]) == 0
    site.mkdir()
    (site / "index.html").write_text("<title>BDPI report</title> of my own")
    before = contents(site)
    assert main(["report", run, "--out", str(site)]) == 2
    assert "index.html exists and is no report" in capsys.readouterr().err
    assert contents(site) == before


def test_a_picture_takes_another_name_than_a_users_own(tmp_path):
    Figure((2, 2)).savefig(tmp_path / "curves.png")
    mine = (tmp_path / "curves.png").read_bytes()
    for _ in range(2):
        report(tmp_path, "curves")
        assert set(contents(tmp_path)) == {"index.html", "curves.png", "curves_2.png"}
    assert (tmp_path / "curves.png").read_bytes() == mine


def test_a_report_replaces_the_pictures_of_any_earlier_one(tmp_path):
    report(tmp_path, "a")
    report(tmp_path, "b")
    before = contents(tmp_path)
    report(tmp_path, "a", "b", height=2)
    assert {name for name, data in contents(tmp_path).items() if data != before[name]} == {*before}


def test_a_report_replaces_one_whose_pictures_carry_no_mark(tmp_path):
    Figure((2, 2)).savefig(tmp_path / "a.png")
    source = base64.b64encode((tmp_path / "a.png").read_bytes()).decode()
    (tmp_path / "index.html").write_text(
        '<!doctype html><meta charset="utf-8"><title>BDPI report</title><style></style>\n'
        f'<figure><img src="data:image/png;base64,{source}" alt="a"></figure>'
    )
    before = contents(tmp_path)
    report(tmp_path, "a")
    assert {name for name, data in contents(tmp_path).items() if data != before[name]} == {*before}


def test_an_export_replaces_only_an_export(tmp_path, capsys):
    command = ["export", "table", "--out", str(out := tmp_path / "policy.onnx")]
    assert main(command) == main(command) == 0
    converted, detector = onnx.load(out), onnx.load(out)
    converted.producer_name, detector.graph.name = "onnx.quantize", "detector"
    for mine in (converted.SerializeToString(), detector.SerializeToString(), b"my notes"):
        out.write_bytes(mine)
        assert main(command) == 2
        assert "choose another --out" in capsys.readouterr().err
        assert out.read_bytes() == mine


@pytest.mark.parametrize(
    "name", ["experiment.json", "t/default/seed_0/output.txt", "t/default/seed_0/result.json"]
)
def test_an_experiment_leaves_a_users_files_alone(tmp_path, capsys, name):
    file, out = tmp_path / "e.yaml", tmp_path / "out"
    file.write_text("environments: {t: {id: FrozenLake-v1, steps: 9}}\nalgorithms: [default]")
    (out / name).parent.mkdir(parents=True)
    (out / name).write_text('{"mine": 1}')
    assert main(["experiment", str(file), "--out", str(out)]) == 2
    assert f"{name} exists" in capsys.readouterr().err
    assert contents(out) == {name: b'{"mine": 1}'}
