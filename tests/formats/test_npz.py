from fractions import Fraction

import numpy as np
import pytest

import exactwfa as ew


def test_npz_files_are_never_unpickled(tmp_path, file):
    np.savez(
        tmp_path / "f.npz",
        initial=np.array([Fraction(1)]),
        transitions=np.ones((1, 1, 1)),
        final=[1],
    )
    for path in (tmp_path / "f.npz", file("not a zip", "g.npz")):
        with pytest.raises(ew.FormatError, match="plain arrays"):
            ew.load(path)
