"""Awkward small problems at every mapper's default options: a sane answer, and no warning."""

import numpy as np
import pytest

from dslvm_nb import GTM, MDNMapper, MLPMapper, RBFMapper, SampleAverageMapper, SVRMapper


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [SampleAverageMapper, RBFMapper, SVRMapper, GTM, MLPMapper, MDNMapper])
@pytest.mark.parametrize("n, k, d", [(2, 3, 58), (6, 2, 2)])
def test_skewed_attributes_on_mixed_scales(kind, n, k, d):
    rng = np.random.default_rng(n)
    q = rng.lognormal(0, 3, (n, k))
    codes = np.sin(q @ rng.normal(size=(k, d))) + 0.3 * rng.standard_cauchy((n, d))
    q, codes = ((table + 1e3) * 10.0 ** rng.integers(-8, 9, table.shape[1]) for table in (q, codes))
    mapper = kind(random_state=0).fit(q, codes)
    assert (abs(mapper.predict(q) - codes.mean(0)) < 2 * np.ptp(codes, axis=0)).all()
    assert np.isfinite(mapper.predict(1e4 * q)).all()
