import pytest


@pytest.mark.parametrize("size", range(6))
def test_fits(size):
    pass
