"""A source as passages with their facts. Nothing here can see a draft."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from ...core.deadline import check_deadline
from ...core.records import Observation, Passage, Source, Triple
from ..models.parser import Parser
from .fields import read_fields
from .language import foreign_language, may_be_foreign
from .markup import FIXED, Block, read_blocks, row_name
from .scales import with_scales
from .sentences import split_sentences
from .triples import PRONOUNS, entity_key, extract_triples, main_subject

MAX_PASSAGE_WORDS = 70
# A quotation in another language leaves a source readable; a fifth of the text does not.
MAX_FOREIGN_SHARE = 0.2
_SPEAKER = re.compile(r"([A-Z][\w.'-]*(?: [A-Z][\w.'-]*){0,2}): ")


def read_passages(source: Source, parser: Parser) -> list[Passage]:
    read = _text_passages if source.form == "text" else _field_passages
    passages = list(with_scales(read(source, parser)))
    prose = [at for at, passage in enumerate(passages) if not passage.triples]
    antecedent = ""
    for at, doc in zip(prose, parser.stream(passages[at].text for at in prose), strict=True):
        check_deadline()
        triples = [triple.model_copy(update={"parts": []}) for triple in extract_triples(doc, antecedent=antecedent)]
        passages[at] = passages[at].model_copy(update={"triples": triples})
        subject = main_subject(doc)
        if subject and not any(word.lower_ in PRONOUNS for word in subject):
            antecedent = " ".join(word.text for word in subject)
    return passages


def _text_passages(source: Source, parser: Parser) -> Iterator[Passage]:
    heading = ""
    for block in read_blocks(source.text):
        check_deadline()
        if not any(map(str.isalnum, block.text)):
            continue
        if block.kind == "cell" and not block.row:
            text, row = f"{block.column}: {block.text}".lstrip(": "), (heading, row_name(block.column, block.text))
            yield _placed(source, block, 0, len(block.text), text=text, lead=heading, row=row)
            continue
        speaker = ""
        for start, end in split_sentences(parser.tokenize(block.text), max_words=MAX_PASSAGE_WORDS):
            text = block.text[start:end]
            if not any(map(str.isalnum, text)):
                continue
            if block.kind == "cell":
                triple = Triple(
                    subject=block.row, predicate=block.column, object=text, entities=[entity_key(block.row)]
                )
                yield _placed(
                    source,
                    block,
                    start,
                    end,
                    text=f"{block.column}: {text}",
                    lead=block.row,
                    row=(heading, block.row),
                    triples=[triple],
                )
                continue
            named = _SPEAKER.match(text)
            speaker = named[1] if named else speaker
            lead = "" if block.kind == "heading" else speaker if speaker and not named else heading
            yield _placed(source, block, start, end, text=text, lead=lead)
        if block.kind == "heading":
            heading = block.text if len(block.text) <= 80 else ""


def _placed(source: Source, block: Block, first: int, last: int, **fields: object) -> Passage:
    offsets = [offset for offset in block.offsets[first:last] if offset != FIXED] or [block.start, block.end - 1]
    page = bisect_right(source.page_starts, offsets[0]) or None
    return Passage.model_validate({"start": offsets[0], "end": offsets[-1] + 1, "page": page} | fields)


def _field_passages(source: Source, parser: Parser) -> Iterator[Passage]:
    for passage in read_fields(source):
        if passage.label:
            yield passage
            continue
        text = " ".join(passage.text.split())
        for start, end in split_sentences(parser.tokenize(text), max_words=MAX_PASSAGE_WORDS):
            yield passage.model_copy(update={"text": text[start:end]})


def english_only(source: Source, observation: Observation) -> Observation:
    """The models would misjudge another language, so it is set aside, and the gap is named."""
    passages = observation.passages
    total = max(1, sum(len(passage.text) for passage in passages))
    if sum(len(passage.text) for passage in passages if may_be_foreign(passage.text)) <= MAX_FOREIGN_SHARE * total:
        return observation
    codes = [foreign_language(passage.text) for passage in passages]
    foreign = [(len(passage.text), code) for passage, code in zip(passages, codes, strict=True) if code]
    share = sum(length for length, _ in foreign) / total
    if share <= MAX_FOREIGN_SHARE:
        return observation
    kept = [passage for passage, code in zip(passages, codes, strict=True) if not code and share < 0.5]
    gap = f"{source.id} is not all in English (it reads as '{max(foreign)[1]}'), which the models don't cover"
    # A shop's sign in another language leaves the rest of a photo as plain as it was.
    if any(frame.description for frame in observation.frames) and all(
        passage.sense == "writing" for passage, code in zip(passages, codes, strict=True) if code
    ):
        return observation
    return observation.model_copy(update={"passages": kept, "gap": gap})
