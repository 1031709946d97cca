"""The paper's extractor: a language model turns one sentence into triples. It never sees source and draft together."""

import re

from ..core.errors import ModelCallError
from ..core.records import Claim, Observation, Triple
from ..tools.facts.terms import stem
from ..tools.facts.triples import entity_key
from ..tools.models.language import LanguageModel
from .prompting import conversation

INSTRUCTION = (
    "List the facts in the sentence, one a line, as: subject | predicate | object. "
    "Use the sentence's own words, and keep every negation, number and attribute."
)
EXAMPLES = [
    ("The old ferry does not run on Sundays.", "The old ferry | does not run on | Sundays"),
    (
        "Lena Ortiz, a chemist from Quito, won 3 prizes in 2009.",
        "Lena Ortiz | is | a chemist from Quito\nLena Ortiz | won | 3 prizes\nLena Ortiz | won prizes in | 2009",
    ),
]


def extract_claim(claim: Claim, model: LanguageModel, *, lookup: bool) -> Claim:
    """The claim with the model's triples, or with the reason that there are none."""
    if claim.cause or claim.kind in ("cell", "answer"):
        return claim
    try:
        return claim.model_copy(update={"triples": _extract(claim.statement, model, lookup)})
    except ModelCallError as error:
        return claim.model_copy(update={"cause": str(error)})


def extract_observation(observation: Observation, model: LanguageModel, *, lookup: bool) -> Observation:
    """A passage that the model can't handle keeps its parsed triples, so that none of the source goes unread."""
    passages = []
    for passage in observation.passages:
        try:
            triples = passage.triples if passage.label else _extract(passage.text, model, lookup)
        except ModelCallError:
            triples = passage.triples
        passages.append(passage.model_copy(update={"triples": triples}))
    return observation.model_copy(update={"passages": passages})


def _extract(sentence: str, model: LanguageModel, lookup: bool) -> list[Triple]:
    budget = 32 + 3 * model.count_tokens(sentence)
    reply = model.reply(
        conversation(INSTRUCTION, EXAMPLES, sentence), role="extractor", max_tokens=budget, lookup=lookup
    )
    triples = read_triples(reply, sentence)
    if not triples:
        raise ModelCallError("the language model's reply holds no triple")
    return triples


def read_triples(reply: str, sentence: str) -> list[Triple]:
    triples = []
    for line in dict.fromkeys(reply.splitlines()):
        slots = [slot.strip() for slot in re.sub(r"^\s*(?:[-*]|\d+\.)\s+", "", line).split("|")]
        if len(slots) < 2 or not slots[0] or not slots[1]:
            continue
        subject, predicate, object_ = slots[0], slots[1], " ".join(slots[2:])
        said = {stem(word) for word in re.findall(r"\w+", line)}
        parts = [word.span() for word in re.finditer(r"\w+", sentence) if stem(word[0]) in said]
        entities = sorted({key for name in (subject, object_) if (key := entity_key(name))})
        if parts:
            triples.append(Triple(subject=subject, predicate=predicate, object=object_, entities=entities, parts=parts))
    return triples
