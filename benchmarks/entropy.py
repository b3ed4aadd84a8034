"""entropy_rate against pydivsufsort on real cell sequences, and its growth on hard ones."""

from itertools import product

import numpy as np
import pandas as pd
from harness import OURS, PEERS, SCRATCH, SMITH_PEOPLE, compare, geolife, timed

import mobpred
from mobpred.symbols.cells import healpix_cells
from mobpred.symbols.sampling import Sampler

HARD = {
    "constant": "np.zeros(n, int)",
    "periodic": "np.arange(n) % 7",
    "Fibonacci word": "np.diff((np.arange(1, n + 2) * (5**0.5 - 1) / 2).astype(int))",
    "all distinct": "np.arange(n)",
}

sequences = {"sampled each minute": [], "every fix": []}  # one person after another
for _, fixes in mobpred.read(geolife(), users=SMITH_PEOPLE).groupby("user"):
    cells = healpix_cells(fixes["lat"].to_numpy(), fixes["lon"].to_numpy(), 16)
    clock = Sampler(pd.DatetimeIndex(fixes["time"]).asi8, fixes["trajectory"].cat.codes.to_numpy())
    sequences["sampled each minute"].append(cells[clock.sample(1, "released")])
    sequences["every fix"].append(cells)

load = f"import numpy as np; cells, codes = np.load('{SCRATCH}/x.npz').values()"
for (name, parts), n in product(sequences.items(), (10**3, 10**4, 10**5, 10**6)):
    cells = np.concatenate(parts)[:n]
    assert len(cells) == n
    codes = pd.factorize(cells)[0]  # the peer gets its best case: small, dense integers
    np.savez(SCRATCH / "x", cells, codes.astype(np.min_scalar_type(codes.max())))
    repeats = max(15, 10**6 // n)
    ours = timed(OURS, f"{load}; from mobpred import entropy_rate", "entropy_rate(cells)", repeats)
    peer = timed(
        PEERS, f"{load}; import pydivsufsort as p", "p.longest_previous_factor(codes)", repeats
    )
    compare(f"entropy_rate, {name}, n = {n:,}", ours, "pydivsufsort", peer)

for name, make in HARD.items():
    setup = "import numpy as np; from mobpred import entropy_rate; n = {}; x = " + make
    small, large = (timed(OURS, setup.format(n), "entropy_rate(x)") for n in (10**6, 10**7))
    print(
        f"{name}: {small.seconds:.3f} s at 10^6, {large.seconds:.3f} s at 10^7, "
        f"{large.peak_mb / 10:.0f} bytes a symbol for the whole process"
    )
