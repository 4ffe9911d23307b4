from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pytest

from mfcausal.methods import Fill, MatrixFormer, Method
from placebo import records, runner
from placebo.contestants import contestants
from placebo.designs.california import california
from placebo.report import failure_notes
from placebo.runner import run

DRAWS = list(california(1))


@dataclass(frozen=True)
class Constant(Method):
    """Logs each call on a real draw. Only `value` shows in its repr."""

    value: float = 100.0
    weights: str = field(default="first", repr=False)
    quirk: float = field(default=0.0, repr=False)
    trouble: tuple = field(default=(), repr=False)  # the call that raises, and what
    calls: list = field(default_factory=list, repr=False)

    def fingerprint(self):
        return self.weights

    def fill(self, visible, target, seed=0):
        assert np.isnan(visible[target]).all()
        if len(visible) == 38:
            self.calls.append(1)
            if self.trouble and len(self.calls) == self.trouble[0]:
                raise self.trouble[1]
        return Fill(np.where(target, self.value + self.quirk, visible))


def calls(method, out, draws=DRAWS, **options):
    run(draws, {"sdid": method}, out=out, jobs=1, progress=False, **options)
    return len(method.calls)


def test_a_change_to_the_model_that_no_probe_shows_still_renames_it_and_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "MODEL_FOLDER", tmp_path)
    keys = []
    for pace in (4, 7):
        (tmp_path / "coarse.py").write_text(f"PACE = {pace}")
        keys.append([runner.method_key(method) for method in (MatrixFormer(), Constant())])
    assert keys[0][0] != keys[1][0] and keys[0][1] == keys[1][1]


def test_a_second_run_computes_only_what_is_new(tmp_path):
    assert calls(Constant(), tmp_path, DRAWS[:2]) == 2
    assert calls(Constant(), tmp_path) == 3
    assert calls(Constant(), tmp_path) == 0


@pytest.mark.parametrize("change", [{"value": 100.000001}, {"weights": "second"}, {"quirk": 1.0}])
def test_new_settings_weights_or_behaviour_rerun_that_method_alone(tmp_path, change):
    run(DRAWS, {"a": Constant(), "b": Constant(7)}, out=tmp_path, jobs=1, progress=False)
    methods = {"a": Constant(**change), "b": Constant(7)}
    run(DRAWS, methods, out=tmp_path, jobs=1, progress=False)
    assert [len(method.calls) for method in methods.values()] == [5, 0]


def test_new_data_is_computed_again(tmp_path):
    calls(Constant(), tmp_path)
    first = DRAWS[0]
    nudged = first.truth.copy()
    nudged[3, 3] += 0.001
    changes = [{"truth": nudged}, {"truth": 2 * first.truth}, {"hidden": first.hidden[::-1]}]
    assert calls(Constant(), tmp_path, [replace(first, **change) for change in changes]) == 3


def test_an_interrupted_run_keeps_its_finished_draws(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        calls(Constant(trouble=(4, KeyboardInterrupt())), tmp_path)
    assert calls(Constant(), tmp_path) == 2


def test_a_failure_is_reported_and_tried_again(tmp_path):
    method = Constant(trouble=(2, MemoryError("no room")))
    results = run(DRAWS, {"sdid": method}, out=tmp_path, jobs=1, progress=False)
    assert results["block_rmse"].isna().tolist() == [False, True, False, False, False]
    (note,) = failure_notes(results)
    assert note.startswith("SDiD failed on 1 draw") and note.endswith("MemoryError: no room")
    assert calls(Constant(), tmp_path) == 1


def test_an_unfilled_cell_is_a_failure():
    results = run(DRAWS, {"sdid": Constant(np.nan)}, jobs=1, progress=False)
    assert results["failure"].str.contains("unfilled").all()


def test_records_come_back_exactly_and_spare_the_work(tmp_path):
    results = run(DRAWS, {"a": Constant(), "b": Constant(7)}, jobs=1, progress=False)
    records.save("study", results, ("a", "b"), tmp_path)
    loaded = records.load(tmp_path)["study"]
    pd.testing.assert_frame_equal(loaded, results, check_exact=True)
    assert calls(Constant(), None, known=records.known(loaded)) == 0


def test_merging_keeps_other_methods_only_on_the_same_problems():
    old = run(DRAWS, {"a": Constant(), "b": Constant(7)}, jobs=1, progress=False)
    new = run(DRAWS[:2], {"a": Constant(8)}, jobs=1, progress=False)
    merged = records.merged(old, new)
    assert merged["method"].tolist() == ["a", "a", "b", "b"]
    assert merged["method_key"][0] == new["method_key"][0]


@pytest.fixture(scope="module")
def alone():
    methods = contestants(["sdid", "softimpute", "hyperimpute"])
    return methods, run(DRAWS, methods, jobs=1, progress=False)


def test_workers_give_the_same_numbers(alone):
    methods, expected = alone
    pd.testing.assert_frame_equal(run(DRAWS, methods, jobs=2, progress=False), expected, check_exact=True)


def test_a_dask_cluster_gives_the_same_numbers(alone):
    distributed = pytest.importorskip("distributed")
    methods, expected = alone
    local = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        results = run(DRAWS, methods, scheduler=cluster.scheduler_address, progress=False)
        assert cluster.scheduler.n_tasks >= len(DRAWS)
    pd.testing.assert_frame_equal(results, expected, check_exact=True)
