"""What each mapper is for, against known answers."""

import numpy as np
import pytest
from scipy.interpolate import RBFInterpolator
from scipy.stats import norm

from dslvm_nb import GTM, MDNMapper, RBFMapper, SampleAverageMapper, load

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def rms(error):
    return np.sqrt(np.mean(error**2))


def test_an_empty_interval_borrows_from_the_nearest():
    mapper = SampleAverageMapper(10).fit([0, 0.5, 9.5, 10], [1, 3, 10, 20])
    np.testing.assert_allclose(mapper.predict([-5, 3, 7, 50]), [2, 2, 15, 15])


def test_rbf_interpolates_sixteen_directions_both_ways(rng):
    angles = np.vstack([np.mgrid[-1:1:4j, -0.6:0.6:4j].reshape(2, -1).T, rng.uniform(-1, 1, (100, 2)) * [1, 0.6]])
    azimuth, elevation = angles.T
    u = np.column_stack([np.sin(azimuth) * np.cos(elevation), np.sin(elevation), np.cos(azimuth) * np.cos(elevation)])
    z = np.sin(u @ rng.normal(size=(3, 10)) + rng.uniform(0, 6, 10))
    labels, latent = np.repeat(u[:16], 3, axis=0), np.repeat(z[:16], 3, axis=0) + rng.normal(0, 0.01, (48, 10))
    spline = RBFInterpolator(u[:16], latent.reshape(16, 3, 10).mean(axis=1))
    assert rms(RBFMapper().fit(labels, latent).predict(u[16:]) - z[16:]) < 1.5 * rms(spline(u[16:]) - z[16:])
    assert rms(RBFMapper().fit(latent, labels).predict(z[16:]) - u[16:]) < 0.02


def test_repeats_and_groups_do_not_fool_the_rbf(rng):
    q, grid = np.repeat(np.linspace(0, 1, 16), 3), np.linspace(0, 1, 200)
    codes = q[:, None] + np.repeat(rng.normal(0, 0.2, (16, 10)), 3, axis=0)
    near_q = q + rng.normal(0, 1e-4, 48)

    def error(*arguments):
        return rms(RBFMapper().fit(*arguments).predict(grid) - grid[:, None])

    assert error(q, codes, np.arange(48)) > 0.15  # told that the copies are strangers, it learns the noise
    assert error(q, codes) < 0.09
    assert error(near_q, codes + rng.normal(0, 1e-4, codes.shape), [f"person {i // 3}" for i in range(48)]) < 0.09


def test_rbf_grows_to_follow_many_waves(rng):
    q, grid = rng.uniform(0, 1, 600), np.linspace(0.02, 0.98, 200)
    assert rms(RBFMapper().fit(q, np.sin(50 * q) + rng.normal(0, 0.1, 600)).predict(grid) - np.sin(50 * grid)) < 0.04


def test_rbf_does_not_chase_the_last_row(rng):
    q = np.append(rng.normal(size=300), 5)
    direction = rng.normal(0, 0.1, 58)
    codes = np.outer(q, direction) + rng.normal(size=(301, 58))
    codes[-1] += rng.normal(0, 3, 58)
    assert rms(RBFMapper().fit(q, codes).predict(5) - 5 * direction) < 0.15 * rms(codes[-1] - 5 * direction)


@pytest.mark.parametrize(("d", "outlier"), [(1, 1e6), (58, 1e3)])
def test_mdn_keeps_both_branches_beside_a_constant_column_and_an_outlier(rng, d, outlier):
    q, direction = rng.uniform(1, 2, 300), rng.choice([-1, 1], d)
    codes = np.outer(q * rng.choice([-1, 1], 300), direction) + rng.normal(0, 0.1, (300, d))
    codes = np.column_stack([codes, np.full(300, 5)])
    codes[0, 0] += outlier
    mdn = MDNMapper(2, n_hidden=4, decay=3, max_iter=80, random_state=0).fit(q, codes)
    weights, _, deviations = mdn.components(1.5)
    assert mdn.n_rows_ == 299 and np.isfinite(mdn.log_prob(q, codes)).all()
    assert np.all(np.abs(weights - 0.5) < 0.1) and np.all(np.abs(deviations[:, :d] - 0.1) < 0.04)
    draws = mdn.sample(np.full(500, 1.5))
    assert np.all(np.abs(np.abs(draws[:, :d]) - 1.5) < 0.6) and np.all(draws[:, d] == 5)
    assert np.allclose(np.abs(mdn.mode(1.5)[:d]), 1.5, atol=0.05)


def test_mdn_finds_one_branching_code_among_noise_in_sixty_rows(rng):
    q, side = rng.uniform(size=(60, 2)), rng.choice([-1, 1], 60)
    signal = np.column_stack([side * (0.5 + q[:, 0]), np.sin(5 * q)]) + rng.normal(0, 0.1, (60, 3))
    mdn = MDNMapper(2, n_hidden=20, decay=0, random_state=0).fit(q, np.hstack([signal, rng.standard_t(4, (60, 7))]))
    weights, means, _ = mdn.components([0.5, 0.5])
    assert np.all(weights > 0.25) and np.allclose(np.sort(means[:, 0]), [-1, 1], atol=0.15)
    assert np.allclose(means[:, 1:3], np.sin(2.5), atol=0.25)


def test_mdn_follows_a_trend_and_a_changing_noise_in_58_codes(rng):
    q = rng.uniform(0.37, 0.54, 400)
    t = (q[:, None] - 0.37) / 0.17
    codes = 1000 * (np.sin(3 * t) + (0.2 + 0.4 * t) * rng.normal(size=(400, 58)))
    mdn = MDNMapper(random_state=0).fit(q[:300], codes[:300])
    truth = norm.logpdf(codes, 1000 * np.sin(3 * t), 1000 * (0.2 + 0.4 * t)).sum(axis=1)
    assert np.mean(truth[300:] - mdn.log_prob(q[300:], codes[300:])) < 58 * 0.02


def test_mdn_density_is_in_the_codes_own_units(rng, tmp_path):
    q = rng.uniform(size=80)
    mdn = MDNMapper(2, n_hidden=2, decay=3, max_iter=10, random_state=0).fit(q, 500 + 100 * (q + rng.normal(size=80)))
    grid = np.linspace(-1000, 2000, 3001)
    weights, means, deviations = mdn.components(0.5)
    density = np.exp(mdn.log_prob(0.5, grid))
    assert np.isclose(density.sum(), 1) and np.isclose(density @ grid, mdn.predict(0.5))
    np.testing.assert_allclose(density, norm.pdf(grid[:, None], means.T, deviations.T) @ weights)
    assert np.isfinite([mdn.log_prob(1e9, 0), mdn.sample(1e9), mdn.mode(-1e9)]).all()
    mdn.save(tmp_path / "mdn.npz")
    assert np.array_equal(load(tmp_path / "mdn.npz").sample(q, random_state=1), mdn.sample(q, random_state=1))
    with pytest.raises(ValueError, match="q has 80 rows and codes has 3001"):
        mdn.log_prob(q, grid)


def test_a_seeded_mdn_repeats_its_sequence_of_new_draws(rng):
    q, b = rng.normal(size=(2, 40))
    mdn = MDNMapper(1, n_hidden=2, decay=3, max_iter=3, random_state=0)
    first, again = ([fitted.sample(0.5) for _ in range(5)] for fitted in (mdn.fit(q, b) for _ in range(2)))
    assert len(set(first)) == 5 and first == again


def test_gtm_unrolls_a_sheet(rng, tmp_path):
    u, v = rng.uniform(-1, 1, (2, 300))
    sheet = np.column_stack([2 * u, v, u**2])
    codes = sheet + rng.normal(0, 0.05, sheet.shape)
    gtm = GTM(2, n_centres=4, decay=3, same_units=True).fit(codes)
    assert rms(gtm.decode(gtm.embed(codes)) - sheet) < 0.06
    assert gtm.score(codes) > GTM(n_centres=4, decay=3, same_units=True).fit(codes).score(codes) + 1
    gtm.save(tmp_path / "gtm.npz")
    assert np.array_equal(load(tmp_path / "gtm.npz").predict([0, 0.5]), gtm.decode([0, 0.5]))


def test_gtm_density_integrates_to_one(rng):
    gtm = GTM(n_centres=3, decay=3).fit(rng.normal(50, 10, 60))
    assert np.isclose(sum(np.exp(gtm.score(code)) for code in range(-20, 120)), 1, atol=1e-3)
