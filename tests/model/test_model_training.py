import json
import re
import subprocess
import sys
from itertools import islice

import numpy as np
import pytest
import torch
from safetensors.torch import load, save

from mfcausal.methods import MatrixFormer
from mfcausal.methods.matrixformer import SHIPPED_WEIGHTS
from mfcausal.model.checkpoint import load_expert
from mfcausal.model.ensemble import Cells
from mfcausal.model.kernels import CALENDAR_KERNELS
from mfcausal.model.missingness import missingness_clues
from mfcausal.model.network import SOURCES, Prediction
from mfcausal.model.stitch import stitch
from mfcausal.model.windows import Window
from mfcausal.pretrain import prior, train
from mfcausal.pretrain.feed import Lessons
from mfcausal.pretrain.loss import spread, table_loss
from mfcausal.uncertainty.averages import averaging

TINY = {"width": 32, "row_width": 32, "blocks": 2, "regressions": 1}


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(prior, "LARGEST_BATCH", 2)


@pytest.mark.parametrize("kind", ["panel", "general"])
def test_a_resumed_run_is_the_same_run_and_loads_as_a_method(kind, tmp_path):
    recipe = train.Recipe(kind, steps=4, **TINY)
    train.train(recipe, tmp_path / "whole")
    interrupted = train.Run(recipe, "cpu")
    list(islice(interrupted.steps(), 2))
    (tmp_path / "resumed").mkdir()
    interrupted.save(tmp_path / "resumed" / f"{kind}.checkpoint")
    train.train(recipe, tmp_path / "resumed")

    whole, resumed = (MatrixFormer(experts=(kind,), weights=tmp_path / run) for run in ("whole", "resumed"))
    assert whole.fingerprint() == resumed.fingerprint() != MatrixFormer().fingerprint()
    assert (
        f"{kind} --steps 4 --seed 0"
        in json.loads((tmp_path / "whole" / f"{kind}.json").read_text())["command"]
    )
    visible = np.array([[1, 2, 3], [2, 3, 5], [4, 4, np.nan]])
    assert np.isfinite(resumed.fill(visible, np.isnan(visible)).values).all()
    with pytest.raises(SystemExit, match="other settings"):
        train.train(train.Recipe(kind, steps=5, **TINY), tmp_path / "whole")


def test_weights_saved_again_in_one_folder_are_the_ones_used(tmp_path):
    visible, fills = np.array([[1, 2, 3], [2, 3, 5], [4, 4, np.nan]]), []
    method = MatrixFormer(experts=("panel",), weights=tmp_path)
    for seed in (0, 1, 0):
        train.Run(train.Recipe("panel", steps=1, seed=seed, **TINY), "cpu").save(tmp_path / "checkpoint")
        fills.append(method.fill(visible, np.isnan(visible)).values[2, 2])
    assert fills[0] == fills[2] != fills[1]


def test_workers_change_nothing_but_the_speed(tmp_path):
    for workers in ("0", "2"):
        options = ["general", "--steps", "3", "--batch-scale", "1", "--workers", workers]
        subprocess.run(
            [sys.executable, "-m", "mfcausal.pretrain", *options, "--out", tmp_path / workers], check=True
        )
    alone, helped = (MatrixFormer(weights=tmp_path / workers) for workers in ("0", "2"))
    assert alone.fingerprint() == helped.fingerprint()


def test_files_of_version_0_1_still_open(tmp_path):
    """They name none of the later network settings and no batch scale, and count processor seconds."""
    recipe, checkpoint = train.Recipe("general", steps=2, **TINY), tmp_path / "general.checkpoint"
    run = train.Run(recipe, "cpu")
    next(run.steps())
    run.save(checkpoint)
    (tmp_path / "general.json").write_text(json.dumps({"network": {"kind": "general", **TINY}}))
    notes = {
        "recipe": json.dumps({"kind": "general", "steps": 2, "seed": 0, "learning_rate": 3e-3, **TINY}),
        "progress": json.dumps({"steps": 1, "problems": 4, "skipped_steps": 0, "cpu_seconds": 0.1}),
    }
    checkpoint.write_bytes(save(load(checkpoint.read_bytes()), notes))

    table = np.array([[1, 2], [2, 3], [4, np.nan]])
    assert np.isfinite(
        MatrixFormer(ordered=False, weights=tmp_path).fill(table, np.isnan(table)).values
    ).all()
    train.train(recipe, tmp_path)
    assert json.loads((tmp_path / "general.json").read_text())["training"]["steps"] == 2


def test_large_batches_still_teach_the_use_of_bystanders(monkeypatch):
    monkeypatch.setattr(prior, "panel_shape", lambda rng: (300, 20))
    lessons = Lessons("panel", seed=0, batch_scale=8)
    assert any(lessons[number].inputs.donors.bystanders.numel() for number in range(4))


def test_the_table_loss_asks_for_the_mean_of_a_binary_column():
    truth = torch.tensor([0.0, 0, 0, 1]).double().view(1, 4, 1)
    fill = torch.tensor(0.25, dtype=torch.float64, requires_grad=True)
    errors = torch.full((1, 4, 1, sum(SOURCES.values())), 0.1), torch.full((1, 4, 1, 2), 0.2)
    table_loss(Prediction(fill.expand(1, 4, 1), *errors), truth, torch.ones_like(truth)).backward()
    assert fill.grad.item() == pytest.approx(0, abs=1e-9)


def test_the_clues_say_how_steeply_cells_go_missing_for_their_own_value():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((1, 20_000, 3)) / 2
    seen = rng.logistic(size=values.shape) > values * [0.8, 0, -0.8] - 1
    tensors = (torch.tensor(x, dtype=torch.float32) for x in (values, np.ones_like(values), seen))
    np.testing.assert_allclose(missingness_clues(*tensors)[0, 0, :, 0] / 3, [0.8, 0, -0.8], atol=0.13)


def test_the_command_rebuilds_both_experts_with_the_shipped_settings(tmp_path):
    options = ["--steps", "1", "--out", tmp_path]
    subprocess.run([sys.executable, "-m", "mfcausal.pretrain", *options], check=True)
    for name in ("panel.json", "general.json"):
        new, shipped = (json.loads((folder / name).read_text()) for folder in (tmp_path, SHIPPED_WEIGHTS))
        assert new["network"] == shipped["network"]
        while "started_from" in shipped:
            shipped = shipped["started_from"]
        for setting in ("seed", "learning_rate", "batch_scale"):
            assert new["training"][setting] == shipped["training"][setting]
        command = re.sub(r"--steps \d+", "--steps 1", shipped["command"])
        later = "--heights {heights} --calendar {calendar} --lasting {lasting}".format_map(new["network"])
        assert new["command"] == re.sub(r"--heights .*(?= --learning-rate)", later, command)


def test_a_run_can_start_from_earlier_weights_and_records_them(tmp_path):
    train.train(train.Recipe("panel", steps=1, **TINY), tmp_path / "first")
    still = train.Recipe("panel", steps=1, seed=1, learning_rate=0, **TINY)
    train.train(still, tmp_path / "second", start=tmp_path / "first")
    first, second = (MatrixFormer(weights=tmp_path / run) for run in ("first", "second"))
    assert first.fingerprint() == second.fingerprint()
    first, second = (json.loads((run.folder / "panel.json").read_text()) for run in (first, second))
    assert second["started_from"] == first
    with pytest.raises(SystemExit, match="other widths"):
        train.train(train.Recipe("panel", steps=1), tmp_path / "third", start=tmp_path / "first")
    with pytest.raises(SystemExit, match=r"another --slow-donors or --calendar\. .* not there is 0"):
        slow = train.Recipe("panel", steps=1, slow_donors=1, **TINY)
        train.train(slow, tmp_path / "fourth", start=tmp_path / "first")


def test_a_network_that_grows_starts_as_the_same_function(tmp_path):
    train.train(train.Recipe("panel", steps=1, **TINY), tmp_path)
    earlier = load_expert(tmp_path, "panel")
    lesson = Lessons("panel", 0, 1)[0]
    expected = earlier(lesson.inputs)
    run = train.Run(train.Recipe("panel", steps=1, calendar=1, lasting=1, **TINY), "cpu")
    run.start_from(tmp_path)
    lesson.inputs.view.kernels[:, -CALENDAR_KERNELS:] = 0
    found = run.expert(lesson.inputs)
    size = expected.loadings.abs().max().item()
    for name in ("fill", "loadings"):
        np.testing.assert_allclose(getattr(found, name).detach(), getattr(expected, name), atol=1e-3 * size)


def test_the_optimiser_multiplies_in_single_precision():
    run = train.Run(train.Recipe("panel", steps=1, **TINY), "cpu")
    run.learn(Lessons("panel", 0, 1)[0])
    with torch.profiler.profile(record_shapes=True) as profile:
        run.update(1e-3)
    assert {event.input_dtypes[0] for event in profile.events() if event.name == "aten::addmm"} == {"float"}


def test_the_prior_has_every_kind_of_design():
    rng, found = np.random.default_rng(0), set()
    for _ in range(300):
        _, hidden, target = prior.panel_problem(rng, 10, 12)
        assert target.any() and (~hidden).any(1).all() and (~hidden).any(0)[target.any(0)].all()
        starts, missing = target.argmax(1)[target.any(1)], hidden & ~target
        lasting = (np.diff(target.astype(int)) >= 0).all()
        kinds = {
            "one unit": len(starts) == 1,
            "block": lasting and len(starts) > 1 and len(set(starts)) == 1,
            "staggered": lasting and len(set(starts)) > 1,
            "switching off": not lasting,
            "gaps": (np.diff(missing.astype(int)) != 0).sum(1).max() > 3,
            "late entry": missing[:, :4].all(1).any(),
            "early exit": missing[:, -4:].all(1).any(),
        }
        found |= {kind for kind, present in kinds.items() if present}
    assert found == set(kinds)


@pytest.mark.parametrize("axes", [(), (1,), (2,), (1, 2)])
def test_the_loss_scores_the_distribution_that_users_get(axes):
    rng = np.random.default_rng(0)
    target = rng.random((5, 6)) < 0.6
    fields = (
        np.zeros((5, 6)),
        rng.standard_normal((5, 6, sum(SOURCES.values()))),
        rng.uniform(0.02, 0.2, (5, 6, 2)),
    )
    window = Window(np.arange(5), np.arange(6), target, 0)
    _, errors = stitch(target, [window], [Cells(*(field[target] for field in fields))])
    unit, period = np.nonzero(target)
    groups = (unit * (1 not in axes)) * 6 + period * (2 not in axes)
    trained = spread(
        Prediction(*(torch.tensor(x[None]) for x in fields)), torch.tensor(target[None] * 1.0), axes
    )
    exists = target[None].any(axes, keepdims=True)
    for ours, theirs in zip(errors.spread(averaging(groups, np.ones(len(groups)))[1]), trained, strict=True):
        np.testing.assert_allclose(ours, theirs.numpy()[exists])
