import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import dates, pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

import mfcausal
from mfcausal import PanelError
from mfcausal.plots import KINDS, save

BROKEN_MATHS = r"$\nonsense_$"  # matplotlib raises if it tries to typeset this
ON_OFF = np.zeros((12, 16), bool)
ON_OFF[0, 6:9] = ON_OFF[0, 13] = ON_OFF[1, 8:11] = True
DESIGNS = {
    "one unit": {"treated": 0, "post": 10},
    "staggered": {"treated": {0: 6, 1: 9, 2: 13}},
    "on and off": {"treated": ON_OFF, "washout": 1},
    "one period, one side": {"treated": [0, 1], "post": 15, "alternative": "greater"},
    "no interval or history": {"treated": 0, "post": 1, "level": None},
}


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


def noise(units=12, periods=16):
    rng = np.random.default_rng(0)
    return 50 + 10 * rng.normal(size=(units, 1)) + rng.normal(size=(units, periods))


def drawn(ax, label):
    return next(line for line in ax.lines if line.get_label() == label).get_xydata()


@pytest.mark.parametrize("design", DESIGNS)
def test_every_plot_draws_and_leaves_settings_alone(design):
    result = mfcausal.att(noise(), method="did", **DESIGNS[design])
    settings = dict(matplotlib.rcParams)
    for kind in KINDS:
        plot = result.plot(kind)
        assert isinstance(plot, Figure if kind == "units" else Axes)
        assert all(np.isfinite(ax.get_ylim()).all() for ax in plot.figure.axes)
    result.diagnose().plot().draw_without_rendering()
    assert dict(matplotlib.rcParams) == settings


def test_lines_are_the_results_numbers():
    result = mfcausal.att(mfcausal.datasets.california(), "California", 1989, method="sdid")
    expected = {
        ("trajectory", "Counterfactual"): result.effects["counterfactual"],
        ("units", "Counterfactual"): result.effects["counterfactual"],
        ("gap", "Effect"): result.by("time")["estimate"],
        ("cumulative", "Cumulative effect"): result.by("time", cumulative=True)["estimate"],
    }
    for (kind, label), values in expected.items():
        years, line = drawn(result.plot(kind).figure.axes[0], label)[-12:].T
        assert years.tolist() == list(range(1989, 2001))
        assert line == pytest.approx(values.to_numpy())


def test_staggered_starts_make_no_steps_in_flat_data():
    flat = np.outer([10, 1000, 50, 20, 30, 40], np.ones(12))
    flat[0, 4:] += 2
    flat[1, 8:] += 2
    ax = mfcausal.att(flat, {0: 4, 1: 8}, method="did").plot()
    assert drawn(ax, "Counterfactual")[4:, 1] == pytest.approx(505)
    assert drawn(ax, "Observed")[:, 1] == pytest.approx([505] * 4 + [506] * 4 + [507] * 4)


@pytest.mark.parametrize(
    "periods",
    [
        pd.date_range("2024-01-01", periods=16, freq="MS", tz="Asia/Tokyo"),
        pd.period_range("2024-01", periods=16, freq="M"),
        pd.date_range("2024-01-01", periods=16, freq="MS").strftime("%b %Y"),
    ],
)
def test_dates_lie_on_a_date_axis(periods):
    ax = mfcausal.att(pd.DataFrame(noise(), columns=periods), 0, periods[10], method="did").plot()
    assert drawn(ax, "Observed")[1, 0] == dates.date2num(np.datetime64("2024-02-01"))


def test_codes_and_text_lie_one_step_apart():
    for periods in ([f"t{t}" for t in range(16)], [202001 + t + 88 * (t // 12) for t in range(16)]):
        ax = mfcausal.att(pd.DataFrame(noise(), columns=periods), 0, periods[10], method="did").plot()
        assert np.diff(drawn(ax, "Observed")[:, 0]).tolist() == [1] * 15
        assert ax.get_xticklabels()[0].get_text() == str(periods[0])


@pytest.mark.parametrize("treated", [1, 14])
def test_labels_stay_text(treated):
    units = [f"{BROKEN_MATHS}{number}" for number in range(30)]
    long = pd.DataFrame(noise(30), units).stack().rename_axis(["u", "t"]).rename(BROKEN_MATHS).reset_index()
    result = mfcausal.att(long, units[:treated], 10, unit="u", time="t", outcome=BROKEN_MATHS, method="did")
    for figure in (result.plot().figure, result.plot("units"), result.diagnose().plot()):
        figure.draw_without_rendering()
        assert any(BROKEN_MATHS in text.get_text() for text in figure.findobj(Text))


def test_500_units_fit_one_axes():
    figure = mfcausal.att(noise(600, 6), list(range(500)), 4, method="did", level=None).plot("units")
    assert len(figure.axes) == 1 and figure.get_figheight() < 6


def test_given_axes_are_used_and_saved(tmp_path):
    result, ax = mfcausal.att(noise(), 0, 10, method="did"), Figure().subplots()
    assert result.plot("gap", ax) is ax and not pyplot.get_fignums()
    save(ax, tmp_path / "gap.PDF")
    assert (tmp_path / "gap.PDF").read_bytes().startswith(b"%PDF")
    with pytest.raises(PanelError, match=r"End the name in \.png"):
        save(ax, tmp_path / "gap.txt")
    with pytest.raises(PanelError, match="The kinds are trajectory, gap"):
        result.plot("gaps")
