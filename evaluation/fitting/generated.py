"""Fitting rows about invented subjects, in the shapes that public data lacks: tables, records, lists, short answers."""

import json
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from random import Random
from typing import Any

from .marking import marked, unmark
from .values import Value, draw_value


@dataclass(frozen=True)
class _Field:
    key: str
    kind: str
    question: str
    wordings: list[str]
    denials: list[str] | None = None

    @property
    def label(self) -> str:
        return self.key.replace("_", " ").capitalize()

    def say(self, value: Value | bool, random: Random, *, wrong: bool = False) -> str:
        if isinstance(value, bool):
            return marked(random.choice(self.wordings if value else self.denials or []), wrong)
        form = random.choice(value.forms)
        preposition = "on" if sum(map(str.isdigit, form)) > 4 else "in"
        return random.choice(self.wordings).format(marked(form, wrong), on=f"{preposition} {marked(form, wrong)}")


_World = dict[str, dict[str, Value | bool | None]]


def generate_rows(count: int, *, seed: int) -> Iterator[dict[str, Any]]:
    random = Random(seed)
    worlds = tomllib.loads(files("factrace.evaluation.fitting").joinpath("worlds.toml").read_text(encoding="utf-8"))
    for number in range(count):
        spec = random.choice(list(worlds.values()))
        fields = [_Field(*field) for field in spec["fields"]]
        stated = random.sample(fields, random.randint(3, len(fields) - 1))
        form = random.choice(["prose"] * 5 + ["json"] * 3 + ["table"])
        world: _World = {
            name: {field.key: _draw(field, random, may_be_empty=form == "json") for field in stated}
            for name in random.sample(spec["names"], random.choice([1, 1, 2, 3]))
        }
        source = (
            _prose(world, stated, random, pronoun=spec.get("pronoun", "It"))
            if form == "prose"
            else _records(world, form, random)
        )
        draft, question = _draft(world, fields, random, wrong=random.random() < 0.45)
        yield {"id": f"generated-{number}", "source": source, "question": question} | unmark(draft)


def _draw(field: _Field, random: Random, *, may_be_empty: bool = False) -> Value | bool | None:
    if may_be_empty and random.random() < (0.25 if field.kind == "flag" else 0.05):
        return None
    return random.random() < 0.5 if field.kind == "flag" else draw_value(field.kind, random)


def _prose(world: _World, fields: list[_Field], random: Random, *, pronoun: str) -> str:
    sentences = []
    for name, values in world.items():
        clauses = [field.say(value, random) for field in fields if (value := values[field.key]) is not None]
        random.shuffle(clauses)
        subject = name
        while clauses:
            taken = [clauses.pop() for _ in range(min(len(clauses), random.choice([1, 1, 2])))]
            sentences.append(f"{subject} {' and '.join(taken)}.")
            subject = pronoun if subject == name and random.random() < 0.5 else name
    return " ".join(sentences)


def _records(world: _World, form: str, random: Random) -> str:
    flags: dict[bool, Any] = random.choice(
        [{True: True, False: False}] * 2 * (form == "json") + [{True: "yes", False: "no"}]
    )
    rows = [
        {"name": name}
        | {key: flags[value] if isinstance(value, bool) else value and value.forms[0] for key, value in values.items()}
        for name, values in world.items()
    ]
    if form == "json":
        return json.dumps(rows if len(rows) > 1 else rows[0], ensure_ascii=False)
    lines = [[key.replace("_", " ") for key in rows[0]], ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _draft(world: _World, fields: list[_Field], random: Random, *, wrong: bool) -> tuple[str, str]:
    name = random.choice(list(world))
    values = world[name]
    known = [field for field in fields if values.get(field.key) is not None]
    unknown = [field for field in fields if field not in known]
    invented = not known or (wrong and random.random() < 0.35)
    field = random.choice([*unknown, *(each for each in unknown if each.key in values)] if invented else known)
    wrong = wrong or invented
    value = (
        _draw(field, random)
        if invented
        else _falsify(field, name, world, fields, random)
        if wrong
        else values[field.key]
    )
    assert value is not None
    shape = random.choice(["sentence"] * 4 + ["pair"] * 3 + ["aside", "label", "cell", "answer", "answer"])
    short = marked(("Yes" if value else "No") if isinstance(value, bool) else random.choice(value.forms), wrong)
    if shape == "answer":
        return short, field.question.format(name.replace("The ", "the "))
    if shape == "cell":
        return f"| Name | {field.label} |\n|---|---|\n| {name} | {short} |", ""
    if shape == "label" and len(world) == 1:
        return f"- **{field.label}:** {short}", ""
    clause = marked(field.say(value, random), True) if invented else field.say(value, random, wrong=wrong)
    subject = "It" if len(world) == 1 and "age" not in {each.key for each in fields} and random.random() < 0.3 else name
    others = [each.say(stated, random) for each in known if each != field and (stated := values[each.key]) is not None]
    if shape not in ("pair", "aside") or not others:
        return f"{subject} {clause}.", ""
    first, second = random.sample([clause, random.choice(others)], 2)
    return (f"{subject} {first} and {second}." if shape == "pair" else f"{name}, which {first}, {second}."), ""


def _falsify(field: _Field, name: str, world: _World, fields: list[_Field], random: Random) -> Value | bool:
    """Another value: often one that the source gives for something else, which word overlap can't catch."""
    true = world[name][field.key]
    if not isinstance(true, Value):
        return not true
    alike = [values.get(other.key) for values in world.values() for other in fields if other.kind == field.kind]
    options = [value for value in alike if isinstance(value, Value)] * 2
    options += [Value([form]) for form in true.near_misses] + [draw_value(field.kind, random) for _ in range(3)]
    return random.choice([value for value in options if not set(value.forms) & set(true.forms)] or [Value(["nothing"])])
