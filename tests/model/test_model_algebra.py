import numpy as np
import pytest
import torch
from scipy.signal import lfilter

from mfcausal.model.kernels import smoother
from mfcausal.model.levels import Steps, two_way, voices
from mfcausal.model.panel_view import panel_view
from mfcausal.model.process import UNSEEN_NOISE, Process, lasting_loadings, sum_direction


def test_huge_noise_on_unseen_cells_gives_the_exact_gaussian_posterior():
    torch.manual_seed(0)
    paths, donors = torch.randn(1, 4, 6).double(), torch.rand(1, 4, 4).double()
    seen = torch.tensor([True, True, False, True, True, False])
    kernels = torch.ones(1, 1, 6, 6).double()
    noise = torch.where(seen, 0.3, UNSEEN_NOISE).double().expand(1, 4, 6)
    process = Process(kernels, torch.ones(1, 4, 1).double(), paths, donors, noise)
    precision, y = process.precision()[0, 0], torch.randn(6).double() * seen

    k = 1 + paths[0].T * donors[0, 0] @ paths[0]
    gain = k[~seen][:, seen] @ torch.linalg.inv(k[seen][:, seen] + noise[0, 0, 0] * torch.eye(4))
    posterior = k[~seen][:, ~seen] - gain @ k[seen][:, ~seen]
    np.testing.assert_allclose(-UNSEEN_NOISE * (precision @ y)[~seen], gain @ y[seen], atol=1e-5)
    np.testing.assert_allclose(1 / precision.diag()[~seen] - UNSEEN_NOISE, posterior.diag(), atol=1e-5)
    lasting = lasting_loadings(precision[None, None], (~seen).double()[None, None])[0, 0]
    np.testing.assert_allclose(lasting[~seen], posterior.sum(1) / posterior.sum().sqrt(), atol=1e-5)
    assert not lasting[seen].any()
    np.testing.assert_allclose(process.times((precision @ y).expand(1, 4, 6))[0, 0], y, atol=1e-6)


def test_the_common_path_is_exact_whatever_cells_are_missing():
    rng = np.random.default_rng(0)
    truth = 10 * rng.standard_normal((1, 15, 1)) + rng.standard_normal((1, 1, 12))
    seen = rng.random(truth.shape) < 0.6
    level, path = two_way(truth * seen, Steps(seen), rng.uniform(0.01, 1, (1, 15, 1)))
    np.testing.assert_allclose(level + path, truth, atol=1e-5)


def test_the_common_path_does_not_wander_when_units_jump_up_and_ease_down():
    rng, shape = np.random.default_rng(0), (1, 30, 250)
    promotions = lfilter([1], [1, -0.7], 6.0 * (rng.random(shape) < 0.08))
    _, path = two_way(promotions + rng.standard_normal(shape), Steps(np.ones(shape, bool)))
    assert abs(path[..., -50:].mean() - path[..., :50].mean()) < 0.3


def test_a_treated_unit_does_not_set_the_path_that_it_is_measured_against():
    """The calmest of four units would otherwise seem far calmer than the controls can predict it."""
    rng = np.random.default_rng(0)
    y = rng.standard_normal((1, 4, 200)) * [[0.1], [1], [1], [1]]
    target = np.zeros(y.shape, bool)
    target[0, 0, 100:] = True
    origin = panel_view(np.where(target, np.nan, y), target).origin.numpy()
    miss = (y - origin)[0, 0]
    assert miss[:100].std() == pytest.approx(miss[100:].std(), rel=0.2)


def test_the_treated_keep_their_voice_where_controls_are_scarce():
    few, most = (voices(np.arange(40)[None, :, None] < count)[0, :, 0] for count in (4, 37))
    assert few[:4].sum() < 0.05 and (few[4:] == 1).all() and (most == 1).all()


def test_an_error_in_the_common_path_cancels_in_the_donors_covariance():
    torch.manual_seed(0)
    paths, size = torch.randn(1, 5, 6).double(), 0.5 + torch.rand(1, 5, 1).double()
    donors, noise = torch.rand(1, 2, 5).double(), torch.ones(1, 2, 6).double()

    def process(paths):
        kernels, weights = torch.ones(1, 1, 6, 6).double(), torch.ones(1, 2, 1).double()
        return Process(kernels, weights, paths, donors, noise, sum_direction(paths, donors, size))

    right, shifted = process(paths), process(paths + torch.randn(6) / size)
    assert (shifted.precision() - right.precision()).abs().max() < 0.02  # a 500th is left in
    np.testing.assert_allclose(right.times(right.precision().sum(3)), 1, atol=1e-9)


@pytest.mark.parametrize("periods", [2, 3, 30, 256])
def test_the_smoother_keeps_trends_and_drops_weeks(periods):
    clock = np.arange(periods)
    np.testing.assert_allclose(smoother(periods) @ (3 + clock), 3 + clock, rtol=1e-8)
    if periods > 100:
        assert (smoother(periods) @ np.sin(2 * np.pi * clock / 7))[20:-20].std() < 0.01
