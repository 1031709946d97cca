"""Random values for generated rows, each with the ways to write it and the ways to get it nearly right."""

import datetime
from dataclasses import dataclass, field
from random import Random

_NAMES = {
    "place": "Lyon, Tartu, Osaka, Dundee, Cusco, Graz, Accra, Tucson, Malmö, Pune, Hobart, Split, Leeds, Quito",
    "person": "Nina Aldous, Omar Said, Greta Lund, Chen Wei, Paul Marchetti, Sofia Reyes, Ben Adeyemi, Ivy Clarke",
    "firm": "Norwood Group, Altamira, Keel Industries, Vantor, Bluefield, Sato Works, Meridian",
    "colour": "black, silver, green, white, orange, blue, red, grey",
}
_UNITS = {
    "mass": [("g", "grams"), ("kg", "kilograms"), ("lb", "lbs")],
    "dose": [("mg", "milligrams"), ("mcg", "micrograms"), ("ml", "millilitres")],
    "duration": [("hours",), ("days",), ("weeks",), ("months",)],
    "data": [("GB", "gigabytes"), ("MB", "megabytes"), ("TB", "terabytes")],
    "distance": [("km", "kilometres"), ("miles",), ("metres",)],
}
_CURRENCIES = [("$", "dollars"), ("€", "euros"), ("£", "pounds")]
_SPELLED = dict(enumerate("two three four five six seven eight nine ten eleven twelve".split(), 2))


@dataclass(frozen=True)
class Value:
    forms: list[str]
    near_misses: list[str] = field(default_factory=list)


def draw_value(kind: str, random: Random) -> Value:
    if kind in _NAMES:
        return Value([random.choice(_NAMES[kind].split(", "))])
    if kind == "date":
        day = datetime.date(1985, 1, 1) + datetime.timedelta(days=random.randrange(14_000))
        misses = [day + datetime.timedelta(days=days) for days in (random.randint(1, 9), 61, 365, -731)]
        return Value(_date_forms(day), [random.choice(_date_forms(miss)[:2]) for miss in misses])
    if kind == "clock":
        hour, minute = random.choice([6, 7, 8, 9, 13, 14, 15, 16]), random.choice(["00", "15", "30"])
        half, other = ("am", "pm") if hour < 12 else ("pm", "am")
        return Value([f"{hour:02}:{minute}", f"{hour % 12}:{minute} {half}"], [f"{hour % 12}:{minute} {other}"])
    if kind == "crowd":
        count = random.randrange(11, 990) * 100
        return Value([str(count), f"{count:,}"], [f"{count * 10:,}"])
    number = random.randint(19, 40) if kind == "age" else random.choice([random.randint(2, 12), random.randint(13, 95)])
    figures = [str(number), *([_SPELLED[number]] if number in _SPELLED else [])]
    if kind in _UNITS:
        names, others = random.sample(_UNITS[kind], 2)
        forms = [f"{figure} {name}" for figure in figures for name in names if figure.isdigit() or len(name) > 3]
        return Value(forms, [f"{number} {others[0]}", f"{number + random.randint(1, 9)} {names[0]}"] * 2)
    if kind == "percent":
        return Value([f"{number}%", *(f"{figure} percent" for figure in figures)])
    (sign, name), (other_sign, _) = random.sample(_CURRENCIES, 2)
    if kind == "price":
        return Value([f"{sign}{number}", f"{number} {name}"], [f"{other_sign}{number}", f"{sign}{number}0"])
    if kind == "fortune":
        (scale, size), (other_scale, _) = random.sample([("million", 10**5), ("billion", 10**8)], 2)
        amount = f"{number / 10:g}"
        forms = [f"{sign}{amount} {scale}", f"{amount} {scale} {name}", f"{sign}{number * size:,}"]
        return Value(forms, [f"{sign}{amount} {other_scale}", f"{sign}{(number + 7) / 10:g} {scale}"])
    return Value(figures)


def _date_forms(day: datetime.date) -> list[str]:
    return [f"{day.day} {day:%B %Y}", f"{day:%B} {day.day}, {day.year}", day.isoformat()]
