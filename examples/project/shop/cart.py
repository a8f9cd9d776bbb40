"""Carts and their totals. Prices are in cents."""

DISCOUNTS = {"WELCOME": 10, "STAFF": 30}


class Cart:
    def __init__(self) -> None:
        self.prices: list[int] = []

    def add(self, price: int, count: int = 1) -> None:
        if count < 1:
            raise ValueError("count must be positive")
        self.prices += [price] * count

    def remove(self, price: int) -> None:
        if price not in self.prices:
            raise KeyError(price)
        self.prices.remove(price)

    def total(self, code: str = "") -> int:
        total = sum(self.prices)
        if code:
            total -= total * DISCOUNTS[code] // 100
        return total
