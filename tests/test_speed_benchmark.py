"""The speed benchmark's machinery. No test here depends on how fast anything is."""

import time
from functools import partial
from math import inf, isnan

import pytest

from placebo.speed import growth, peers
from placebo.speed.__main__ import main
from placebo.speed.panels import PROP99, block
from placebo.speed.timing import Limits, Timing, Worker

LIMITS = Limits(threads=1, timeout=60)


def test_a_worker_outlives_a_time_out_and_a_failure():
    with Worker(Limits(threads=1, timeout=0.05)) as worker:
        assert worker.time("endless", partial, time.sleep, 1000).seconds == inf
        worker.limits = LIMITS
        assert isnan(worker.time("broken", partial, int, "x").seconds)
        assert 0 < worker.time("fine", partial, int, "1").seconds < inf


def test_every_package_gets_the_same_block():
    assert block(PROP99).hidden.sum() == 12
    data = block((200, 100))
    assert data.hidden.sum() == data.long()["on"].sum() == 10 * 20


def test_a_peer_that_times_out_gives_only_a_bound(monkeypatch):
    def timed(limits, label, *_):
        return Timing(2.0 if label.startswith("mfcausal") else inf)

    entrants = [peers.Entrant("mfcausal", "A", None), peers.Entrant("numpy", "B", None)]
    monkeypatch.setattr(peers, "RACES", {"race": entrants})
    monkeypatch.setattr(peers, "time_alone", timed)
    assert peers.race(LIMITS, [PROP99])["Prop 99"].tolist() == ["2 s (over 30.0x)", "over 60 s"]


def test_growth_is_drawn_and_tabulated_despite_a_time_out(tmp_path):
    sizes = [size for ladder in growth.LADDERS.values() for size in ladder]
    timings = {
        "A": {size: Timing(size[0] * size[1] / 1e5, 1, 300) for size in sizes} | {sizes[3]: Timing(inf)}
    }
    growth.plot(timings, tmp_path / "growth.png")
    assert (tmp_path / "growth.png").read_bytes().startswith(b"\x89PNG")
    assert growth.tabulate(timings, LIMITS)["A"].tolist()[2:4] == ["5 s, 300 MB", "over 60 s"]


def test_an_unknown_part_is_refused(capsys):
    with pytest.raises(SystemExit):
        main(["pears"])
    assert "choose from peers, growth" in capsys.readouterr().err
