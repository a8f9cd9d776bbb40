from datetime import date

import pytest

from shop import delivery

MONDAY_EVENING_UTC = 1_767_643_200


@pytest.mark.parametrize("total, fee", [(0, 450), (4999, 450), (5000, 0)])
def test_fee(total: int, fee: int) -> None:
    assert delivery.fee(total) == fee


def test_order_arrives_in_two_days() -> None:
    assert delivery.arrival(MONDAY_EVENING_UTC) == date(2026, 1, 7)


@pytest.mark.skip(reason="needs the courier's sandbox")
def test_express_is_booked() -> None:
    assert delivery.fee(0, express=True) == 1200
