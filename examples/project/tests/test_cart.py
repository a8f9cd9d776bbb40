import pytest

from shop.cart import Cart


def test_empty_cart_costs_nothing() -> None:
    assert Cart().total() == 0


def test_total_counts_every_item() -> None:
    cart = Cart()
    cart.add(250, count=3)
    assert cart.total() == 750


def test_count_must_be_positive() -> None:
    with pytest.raises(ValueError):
        Cart().add(250, count=0)


@pytest.mark.parametrize("code, total", [("WELCOME", 900), ("STAFF", 700)])
def test_discount(code: str, total: int) -> None:
    cart = Cart()
    cart.add(1000)
    assert cart.total(code) == total


@pytest.mark.xfail(raises=KeyError, reason="codes are still case-sensitive")
def test_discount_in_lower_case() -> None:
    assert Cart().total("welcome") == 0
