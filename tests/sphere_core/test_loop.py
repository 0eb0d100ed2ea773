import errno
import subprocess
import sys
from itertools import count
from types import SimpleNamespace

import pytest
import torch
from PIL import Image

from omnipano.sphere_core.training.fitting import split
from omnipano.sphere_core.training.run import Run, work_folder
from support import bowl
from support.bowl import learn
from support.card import Card


def test_training_finds_the_minimum_however_a_batch_is_cut_up(tmp_path):
    whole, pieces = (
        learn(tmp_path / "a", 150, micro_batch_size=16),
        learn(tmp_path / "b", 150, micro_batch_size=5),
    )

    assert (whole - 3).abs().max() < 0.05
    torch.testing.assert_close(whole, pieces)


@pytest.mark.parametrize("stop", [KeyboardInterrupt, RuntimeError])
def test_a_stopped_run_keeps_its_last_step_and_resumes_exactly(tmp_path, stop):
    def report(status):
        if status.step == 4:
            raise stop

    seen = []
    with pytest.raises(stop):
        learn(tmp_path / "stopped", 6, report=report)

    resumed = learn(tmp_path / "stopped", 6, report=seen.append)

    assert [status.step for status in seen] == [5, 6]
    assert [step for step, _ in seen[-1].losses] == [1, 2, 3, 4, 5, 6]
    assert torch.equal(resumed, learn(tmp_path / "whole", 6))


@pytest.mark.slow
def test_kill_9_during_a_save_loses_no_earlier_checkpoint(tmp_path):
    work, seen = work_folder(tmp_path / "bowl"), []
    assert subprocess.run([sys.executable, bowl.__file__, tmp_path], check=False).returncode
    assert list(work.glob(".*.part"))

    resumed = learn(tmp_path, 9, report=seen.append)

    assert seen[0].step == 4 and not list(work.glob(".*.part"))
    assert torch.equal(resumed, learn(tmp_path / "whole", 9))


def test_reviews_score_fixed_draws_and_change_no_weight(tmp_path):
    def extras(model):
        return {"validation": model, "sample": lambda: torch.full((3, 8, 16), 0.5)}

    seen = []
    reviewed = learn(tmp_path, 50, extras=extras, review_every=20, report=seen.append)

    steps, losses = zip(*seen[-1].held_out, strict=True)
    work = work_folder(tmp_path / "bowl")
    assert steps == (0, 20, 40, 50)
    assert losses[0] == pytest.approx(9.09, abs=0.7) and losses[-1] < 0.3  # 3² + 0.3², then 0.3²
    assert sorted(path.stem[-2:] for path in (work / "samples").iterdir()) == ["20", "40", "50"]
    assert len(Image.open(work / "loss.png").getcolors(10**6)) > 50
    assert len((work / "loss.csv").read_text().splitlines()) == 51
    assert torch.equal(reviewed, learn(tmp_path / "plain", 50, review_every=0))


def test_scenes_are_held_out_whole_and_whatever_their_order(tmp_path):
    run, scenes = Run(tmp_path, held_out=0.25), [f"scene {index // 3}" for index in range(36)]

    training_set, unseen = split(scenes, scenes, run.held_out)

    assert (len(training_set), len(unseen)) == (27, 9) and not {*training_set} & {*unseen}
    assert {*split(scenes[::-1], scenes[::-1], run.held_out)[1]} == {*unseen}


def test_another_run_s_checkpoint_is_not_resumed(tmp_path):
    learn(tmp_path, 3)

    with pytest.raises(ValueError, match="other data or settings"):
        learn(tmp_path, 6, run_id="another")


def test_a_loss_that_blows_up_stops_the_run(tmp_path):
    with pytest.raises(FloatingPointError, match=r"NaN or infinite at step 2.*lower learning rate"):
        learn(tmp_path, 6, rate=1e30)


def test_losses_that_are_read_late_are_the_same_and_a_stop_between_readings_keeps_them(tmp_path):
    calls, late, prompt = count(), [], []

    def interrupt_the_seventh_step():
        if next(calls) == 12:  # the loop asks twice a step
            raise KeyboardInterrupt
        return 0.0

    with pytest.raises(KeyboardInterrupt):
        learn(tmp_path / "late", 10, read_every=4, spent=interrupt_the_seventh_step)
    weights = learn(tmp_path / "late", 10, read_every=4, report=late.append)

    assert torch.equal(weights, learn(tmp_path / "prompt", 10, report=prompt.append))
    assert [status.step for status in late] == [8, 10]
    assert late[-1].losses == prompt[-1].losses


def test_each_reading_that_is_left_out_spares_a_wait_for_the_card(tmp_path):
    waits = {}
    with Card().plugged_in() as card:
        for every in (1, 4):
            card.counts.clear()
            learn(tmp_path / f"{every}", 12, read_every=every, review_every=0)
            waits[every] = card.counts["waits"]

    assert waits[1] - waits[4] == 12 - 3


def test_weights_that_blew_up_between_readings_are_not_stored(tmp_path):
    with pytest.raises(FloatingPointError, match="NaN or infinite at step 2"):
        learn(tmp_path, 6, rate=1e30, read_every=4)

    assert not (work_folder(tmp_path / "bowl") / "checkpoint.pt").exists()


@pytest.mark.parametrize("affordable", [10, 40])
def test_a_budget_of_time_trains_as_the_steps_that_fit_it_would(tmp_path, affordable):
    passes = []

    def timed(model):
        model.register_forward_hook(lambda *_: passes.append(1))
        return {}

    budgeted = learn(
        tmp_path / "budget", 10**9, 16, extras=timed, spent=lambda: len(passes) / affordable
    )

    assert len(passes) == affordable
    torch.testing.assert_close(budgeted, learn(tmp_path / "steps", affordable, 16))


def test_a_full_disk_is_named_and_the_last_checkpoint_stays(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    learn(tmp_path, 3)
    before = (work_folder(tmp_path / "bowl") / "checkpoint.pt").read_bytes()
    monkeypatch.setattr("os.fsync", fail)
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=0))

    with pytest.raises(OSError, match="the disk is full"):
        learn(tmp_path, 6)

    assert (work_folder(tmp_path / "bowl") / "checkpoint.pt").read_bytes() == before
