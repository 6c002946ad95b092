"""Writes made-up taxi trips as CSV: python taxi_sample.py OUT.csv [ROWS]

The table has the columns of the City of Chicago's Taxi Trips, with gaps in the same
ones, and the same rows each time. Riders who pay by card mostly tip.
"""

import argparse
import csv
import math
import random
from datetime import datetime, timedelta, timezone
from pathlib import Path

FIRST_DAY = datetime(2013, 1, 1, tzinfo=timezone.utc)
QUARTER_HOURS = 4 * 365 * 96

PAYMENTS = {"Cash": 3400, "Credit Card": 1550, "No Charge": 35, "Unknown": 15}
COMPANIES = {f"Cab Company {rank}": 1 / rank**2 for rank in range(1, 29)}
AREAS = {area: {8: 90, 32: 50, 28: 25, 6: 20}.get(area, 1) for area in range(1, 78)}


def trip(rng: random.Random) -> dict[str, object]:
    """Returns one row, with None for a gap."""

    def unless(gaps: float, value: object) -> object:
        return None if rng.random() < gaps else value

    start = FIRST_DAY + timedelta(minutes=15 * rng.randrange(QUARTER_HOURS))
    pickup, dropoff = rng.choices(list(AREAS), list(AREAS.values()), k=2)
    (payment,) = rng.choices(list(PAYMENTS), list(PAYMENTS.values()))
    (company,) = rng.choices(list(COMPANIES), list(COMPANIES.values()))
    miles = rng.lognormvariate(0.4, 0.9)
    fare = round(3.25 + 2.25 * miles + rng.uniform(0, 2), 2)
    tips = payment == "Credit Card" and rng.random() < 0.95
    arrived = rng.random() > 0.02
    return {
        "pickup_community_area": pickup,
        "fare": fare,
        "trip_start_month": start.month,
        "trip_start_hour": start.hour,
        "trip_start_day": start.isoweekday() % 7 + 1,
        "trip_start_timestamp": int(start.timestamp()),
        "pickup_latitude": latitude(pickup),
        "pickup_longitude": longitude(pickup),
        "dropoff_latitude": latitude(dropoff) if arrived else None,
        "dropoff_longitude": longitude(dropoff) if arrived else None,
        "trip_miles": 0.0 if rng.random() < 0.27 else round(miles, 1),
        "pickup_census_tract": unless(0.9995, tract(pickup, rng)),
        "dropoff_census_tract": unless(0.24, tract(dropoff, rng)) if arrived else None,
        "payment_type": payment,
        "company": unless(0.34, company),
        "trip_seconds": unless(0.001, 60.0 * round(2 + miles * rng.uniform(2, 5))),
        "dropoff_community_area": float(dropoff) if arrived else None,
        "tips": round(fare * rng.uniform(0.12, 0.35), 2) if tips else 0.0,
    }


def latitude(area: int) -> float:
    return round(42.02 - 0.004 * area, 9)


def longitude(area: int) -> float:
    return round(-87.67 + 0.1 * math.sin(area), 9)


def tract(area: int, rng: random.Random) -> float:
    return float(17031000000 + 10000 * area + 100 * rng.randint(1, 4))


def write(path: Path, rows: int) -> None:
    rng = random.Random(2013)
    with path.open("w", newline="", encoding="utf-8") as file:
        columns = list(trip(random.Random(0)))
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows(trip(rng) for _ in range(rows))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Writes made-up taxi trips as CSV.")
    parser.add_argument("out", type=Path, metavar="OUT.csv")
    parser.add_argument("rows", type=int, metavar="ROWS", nargs="?", default=5000)
    arguments = parser.parse_args()
    write(arguments.out, arguments.rows)
