"""When an order arrives, and what that costs."""

from datetime import date, datetime, timedelta

FREE_FROM = 5000


def fee(total: int, express: bool = False) -> int:
    if express:
        return 1200
    return 0 if total >= FREE_FROM else 450


def arrival(ordered_at: int) -> date:
    # The bug that the example run finds: this is the machine's day, not the warehouse's.
    day = datetime.fromtimestamp(ordered_at).date() + timedelta(days=2)
    if day.weekday() == 6:
        day += timedelta(days=1)
    return day
