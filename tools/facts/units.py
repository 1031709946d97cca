"""Units and currencies by name. A unit is a kind of measure and a size in that kind's base unit."""

CURRENCIES = {
    "$": "dollar",
    "€": "euro",
    "£": "pound",
    "¥": "yen",
    "₹": "rupee",
    "usd": "dollar",
    "eur": "euro",
    "gbp": "pound",
}
_UNIT_SIZES: dict[str, dict[str, float]] = {
    "mass": {
        "mcg|µg|μg|microgram": 1e-6,
        "mg|milligram": 1e-3,
        "g|gram": 1,
        "kg|kilogram|kilo": 1e3,
        "tonne|ton": 1e6,
        "lb": 453.592,
        "oz|ounce": 28.3495,
    },
    "length": {
        "mm|millimetre|millimeter": 1e-3,
        "cm|centimetre|centimeter": 1e-2,
        "m|metre|meter": 1,
        "km|kilometre|kilometer": 1e3,
        "inch|inches": 0.0254,
        "ft|foot|feet": 0.3048,
        "yard": 0.9144,
        "mile": 1609.344,
    },
    "volume": {
        "ml|millilitre|milliliter": 1e-3,
        "l|litre|liter": 1,
        "gallon": 3.78541,
        "cup": 0.24,
        "tbsp|tablespoon": 0.015,
        "tsp|teaspoon": 0.005,
    },
    "duration": {
        "ms|millisecond": 1e-3,
        "second|sec": 1,
        "minute|min": 60,
        "hour|hr": 3600,
        "day": 86_400,
        "week": 604_800,
        "month": 2_629_800,
        "year|yr": 31_557_600,
        "decade": 315_576_000,
    },
    "data": {"kb|kilobyte": 1e3, "mb|megabyte": 1e6, "gb|gigabyte": 1e9, "tb|terabyte": 1e12},
    "power": {"watt": 1, "kw|kilowatt": 1e3, "mw|megawatt": 1e6, "gw|gigawatt": 1e9},
    "speed": {"km/h|kph": 1, "mph": 1.609344},
    "percent": {"%|percent|per cent|pct|percentage point": 1, "basis point|bps": 0.01},
    "celsius": {"°c|° c|degrees celsius|degrees c|celsius": 1},
    "fahrenheit": {"°f|° f|degrees fahrenheit|degrees f|fahrenheit": 1},
    "dollar": {"dollar|usd|buck": 1, "cent": 0.01},
    "euro": {"euro|eur|€": 1},
    "pound": {"gbp": 1},
    "yen": {"yen": 1},
}
UNITS = {
    name: (kind, size)
    for kind, sizes in _UNIT_SIZES.items()
    for names, size in sizes.items()
    for name in names.split("|")
}
