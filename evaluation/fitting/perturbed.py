"""Fitting rows made by planting one error in a sentence that is known to be true."""

import re
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any

from spacy.tokens import Doc, Token

from ...tools.editing.constituents import optional_constituents
from ...tools.facts.claims import find_claims
from ...tools.facts.sentences import split_sentences
from ...tools.facts.triples import main_subject
from ...tools.models.parser import Parser
from ..datasets import Labelled
from .marking import marked, unmark

_PAIRS = """rose/fell rise/fall increased/decreased increase/decrease more/less higher/lower highest/lowest before/after
won/lost win/lose opened/closed open/closed first/last early/late good/bad best/worst positive/negative large/small
largest/smallest allowed/banned accepted/rejected approved/rejected supports/opposes support/oppose bought/sold buy/sell
north/south east/west above/below over/under guilty/innocent confirmed/denied agreed/refused began/ended started/stopped
high/low long/short always/never most/few hot/cold safe/dangerous legal/illegal public/private strong/weak up/down
joined/left improved/worsened success/failure profit/loss inside/outside young/old men/women father/mother son/daughter
can/cannot with/without easy/difficult likely/unlikely able/unable common/rare reduce/raise praised/criticised he/she"""
_ANTONYMS = {a: b for pair in _PAIRS.split() for a, b in (pair.split("/"), pair.split("/")[::-1])}

_Change = tuple[int, int, str]
_Planter = Callable[[Doc, Doc, Doc, Random], list[_Change]]
"""Given a sentence, its source and an unrelated sentence, the errors that could be planted."""


def perturb_rows(rows: Sequence[Labelled], parser: Parser, count: int, *, seed: int) -> Iterator[dict[str, Any]]:
    """Half start from a clean draft's sentence, and half from a sentence cut from a short stretch of a source."""
    random = Random(seed)
    prose = [row for row in rows if [source.form for source in row.job.sources] == ["text"]]
    clean = [row for row in prose if not row.hallucinated]
    stranger = None
    for number in range(count if clean else 0):
        row = random.choice(prose if number % 2 else clean)
        source, sentence = (_excerpt if number % 2 else _clean_sentence)(row, parser, random)
        if not 5 <= len(sentence.split()) <= 45 or re.search("[⟦⟧*`]", sentence):
            continue
        doc, context = parser.parse([sentence, source[:1500]])
        options = [changes for plant in _PLANTERS if (changes := plant(doc, context, stranger or doc, random))]
        stranger = doc
        draft = sentence
        if options and (number % 2 == 0 or random.random() < 0.55):
            start, end, text = random.choice(random.choice(options))
            if len(text) > 20 and text.strip(" ,.").lower() in source.lower():
                continue
            draft = sentence[:start] + marked(text) + sentence[end:]
        yield {"id": f"perturbed-{row.job.id}", "source": source} | unmark(draft)


def _clean_sentence(row: Labelled, parser: Parser, random: Random) -> tuple[str, str]:
    statements = [claim.statement for claim in find_claims(row.draft, parser)]
    return row.job.sources[0].text, random.choice(statements or [""])


def _excerpt(row: Labelled, parser: Parser, random: Random) -> tuple[str, str]:
    text = " ".join(row.job.sources[0].text.split())
    sentences = [text[start:end] for start, end in split_sentences(parser.tokenize(text), max_words=70)] or [""]
    first = random.randrange(max(1, len(sentences) - 3))
    excerpt = sentences[first : first + random.randint(2, 4)]
    sentence = random.choice(excerpt)
    for _ in range(random.randint(1, 3)):
        cuts = optional_constituents(parser.parse([sentence])[0])
        if cuts:
            cut = random.choice(cuts)
            sentence = sentence[: cut.start] + cut.after + sentence[cut.end :]
    return " ".join(excerpt), sentence


def _over(token: Token, text: str) -> _Change:
    return token.idx, token.idx + len(token), text


def _numbers(doc: Doc, context: Doc, _: Doc, random: Random) -> list[_Change]:
    elsewhere = [token.text for token in context if token.is_digit and token.text not in doc.text]
    return [
        _over(token, other)
        for token in doc
        if token.text.isdecimal() and token.text in context.text
        for other in [
            str(int(token.text) + random.randint(1, 9)),
            *(text for text in elsewhere if len(text) == len(token)),
        ][:2]
    ]


def _names(doc: Doc, context: Doc, stranger: Doc, _: Random) -> list[_Change]:
    return [
        (entity.start_char, entity.end_char, other.text)
        for entity in doc.ents
        if entity.label_ in ("PERSON", "GPE", "ORG", "NORP") and entity.text in context.text
        for other in (*context.ents, *stranger.ents)
        if other.label_ == entity.label_ and not any(word.text in doc.text for word in other)
    ]


def _negations(doc: Doc, *_: object) -> list[_Change]:
    denials = [token for token in doc if token.lower_ in ("not", "never") and token.i and token.i + 1 < len(doc)]
    if denials:
        return [(t.nbor(-1).idx, t.nbor().idx + len(t.nbor()), f"{t.nbor(-1).text} {t.nbor().text}") for t in denials]
    if any(token.dep_ == "neg" for token in doc):
        return []
    main = [token for token in doc if token.dep_ == "ROOT" or token.head.dep_ == "ROOT"]
    finite = [token for token in main if token.tag_ in ("VBD", "VBZ", "VBP", "MD") and token.is_alpha][:1]
    helper = {"VBD": "did", "VBZ": "does", "VBP": "do"}
    return [
        _over(t, f"{t.text} not" if t.pos_ == "AUX" else f"{helper.get(t.tag_, 'do')} not {t.lemma_}") for t in finite
    ]


def _antonyms(doc: Doc, context: Doc, *_: object) -> list[_Change]:
    stated = {token.text for token in context}
    return [_over(token, _ANTONYMS[token.text]) for token in doc if token.text in _ANTONYMS and token.text in stated]


def _additions(doc: Doc, context: Doc, stranger: Doc, _: Random) -> list[_Change]:
    """Another text's words, said of this sentence's subject: in place of its predicate, or as a further clause."""
    subject, foreign = main_subject(doc), main_subject(stranger)
    if not subject or not foreign or stranger is doc:
        return []
    predicate = re.split(r"[,;:]|\.$", stranger[foreign[-1].i + 1 :].text)[0].strip()
    if not 3 <= len(predicate.split()) <= 16:
        return []
    after, end = subject[-1].idx + len(subject[-1]), len(doc.text.rstrip("."))
    relative = "who" if subject[-1].ent_type_ == "PERSON" else "which"
    changes = [(after + 1, end, predicate), (end, end, f" and {predicate}")]
    return changes if subject[-1].pos_ == "PRON" else [*changes, (after, after, f", {relative} {predicate},")]


_PLANTERS: list[_Planter] = [_numbers, _names, _negations, _antonyms, _additions]
