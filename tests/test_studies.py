"""The runner of the studies, and the files that it has recorded."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from dslvm_nb import DSLVM, head_grid
from dslvm_nb.studies import ingredients, quality, rivals, run
from dslvm_nb.studies.study import RESULTS, Study, combinations

ROOT = Path(__file__).parents[1]


class Squares:
    """A measurement that notes its calls, and can be interrupted at one of them."""

    def __init__(self):
        self.calls, self.stop_at = [], None

    def __call__(self, x):
        if x == self.stop_at:
            raise KeyboardInterrupt
        self.calls.append(x)
        return {"square": np.float64(x) ** 2}


@pytest.fixture
def study(tmp_path, monkeypatch):
    (tmp_path / "data/numbers").mkdir(parents=True)
    monkeypatch.setenv("DSLVM_DATA", str(tmp_path / "data"))
    monkeypatch.setattr(run, "source_code", lambda: ["the code"])
    return Study(
        "squares", "Squaring.", Squares(), combinations(x=range(4)), ["numbers"], lambda runs: {"n": len(runs)}
    )


def interrupt(studies, out, at):
    studies[-1].measure.stop_at = at
    with pytest.raises(KeyboardInterrupt):
        run.record_studies(studies, out)
    studies[-1].measure.stop_at = None


def test_an_interrupted_command_goes_on_where_it_stopped(study, tmp_path):
    earlier = replace(study, name="earlier", measure=Squares())
    interrupt([earlier, study], tmp_path, at=2)
    assert not (tmp_path / "squares.json").exists()
    run.record_studies([earlier, study], tmp_path)
    record = json.loads((tmp_path / "squares.json").read_text())
    assert earlier.measure.calls == study.measure.calls == [0, 1, 2, 3]
    assert record["runs"] == [{"x": x, "square": x**2} for x in range(4)] and record["summary"] == {"n": 4}


def test_a_finished_command_runs_afresh(study, tmp_path):
    for _ in range(2):
        run.record_studies([study], tmp_path)
    assert study.measure.calls == [0, 1, 2, 3] * 2


@pytest.mark.parametrize("changed", ["source_code", "software", "data"])
def test_results_from_before_a_change_are_not_picked_up(study, tmp_path, monkeypatch, changed):
    interrupt([study], tmp_path, at=2)
    if changed == "data":
        (tmp_path / "data/numbers/more.txt").write_text("5")
    else:
        monkeypatch.setattr(run, changed, lambda: {"now": "different"})
    run.record_studies([study], tmp_path)
    assert study.measure.calls == [0, 1, 0, 1, 2, 3]


def test_workers_give_the_runs_in_the_order_of_the_jobs(tmp_path):
    jobs = combinations(x=range(6))
    run.record_studies([Study("copies", "Each job is its own result.", dict, jobs)], tmp_path, workers=2)
    assert json.loads((tmp_path / "copies.json").read_text())["runs"] == jobs


def test_without_its_data_a_study_is_skipped_and_its_file_kept(tmp_path, monkeypatch):
    monkeypatch.delenv("DSLVM_DATA", raising=False)
    (tmp_path / "oil.json").write_text("recorded before")
    command = [sys.executable, "-m", "dslvm_nb.studies.run", "oil", "--out", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and "Skipped oil" in done.stdout and "DSLVM_DATA" in done.stdout
    assert (tmp_path / "oil.json").read_text() == "recorded before"


@pytest.mark.parametrize(
    ("arguments", "message"), [(["oli"], "no study is called oli"), (["--workers", "0"], "at least 1")]
)
def test_a_mistake_in_the_command_is_named(arguments, message, capsys):
    with pytest.raises(SystemExit):
        run.main(arguments)
    assert message in capsys.readouterr().err


def test_the_papers_setting_is_given_no_names(monkeypatch):
    class Seen(Exception):
        pass

    def look(self, views, **names):
        assert type(views) is list and not names
        raise Seen

    monkeypatch.setattr(DSLVM, "fit", look)
    grid = head_grid(4, lights=8, size=(16, 14))
    for module in (quality, rivals, ingredients):
        monkeypatch.setattr(module, "load_group", lambda *_: grid)
    monkeypatch.setattr(quality, "whole_set", lambda _: head_grid(30, lights=4, size=(16, 14)))
    for measure in (
        lambda: quality.measure_seen("yale", 0, 0),
        lambda: quality.measure_new("yale", 0, 0),
        lambda: quality.measure_new_people(0),
        lambda: rivals.measure_rival("yale", 0, "DSLVM as printed"),
        lambda: ingredients.measure_step(0, 0, "keep the residual"),
    ):
        with pytest.raises(Seen):
            measure()


def test_every_study_is_recorded_with_its_present_jobs():
    for name, study in run.find_studies().items():
        record = json.loads((ROOT / RESULTS / f"{name}.json").read_text())
        jobs = [{key: done[key] for key in job} for job, done in zip(study.jobs, record["runs"], strict=True)]
        assert jobs == run.plain(list(study.jobs)) and record["method"] == study.method, name
