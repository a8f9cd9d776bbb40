from shop.services import Gateway, exchange_rate


def test_charge() -> None:
    assert Gateway().charge(750) == "paid 750"


def test_refund() -> None:
    assert Gateway().refund(750) == "refunded 750"


def test_price_in_euros() -> None:
    assert round(1000 * exchange_rate("EUR")) == 920
