"""Stand-ins for outside services. They fail on cue, so that the example run can be made again."""

import os
import time


class Gateway:
    warm = False

    def charge(self, cents: int) -> str:
        time.sleep(0.2)
        if not Gateway.warm:
            Gateway.warm = True
            raise TimeoutError("the payment gateway did not answer in 200 ms")
        return f"paid {cents}"

    def refund(self, cents: int) -> str:
        time.sleep(0.1)
        return f"refunded {cents}"


def exchange_rate(currency: str) -> float:
    if os.environ.get("SHOP_RATES") == "down":
        raise ConnectionError("the rates service answered 503")
    return {"EUR": 0.92, "JPY": 151.0}[currency]
