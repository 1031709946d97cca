"""Which words of a flagged claim the language model is asked to write again."""

from collections.abc import Iterator

from ..facts.quantities import find_quantities
from ..facts.terms import terms
from .proposals import Target

CORE_SHARE = 0.6
# Where the source is silent on more words than this, there is nothing to correct them to.
MAX_UNSUPPORTED_TERMS = 3
# Unless the source says otherwise, a blank gets filled with any nearby words, so the scorer must be surer.
UNSUPPORTED_DOUBT = 0.85

Blanks = list[tuple[int, int]]


def choose_blanks(target: Target) -> Iterator[Blanks]:
    """First the most doubted words, and then, for a contradiction, the single worst and all that is marked."""
    judgement, statement = target.judgement, target.claim.statement
    worst = target.worst_word
    if worst is None:
        yield from [_whole(target, judgement.marks)] if judgement.marks else []
        return
    words = target.marked_words
    # "On ___" asks for a day, where "___" would take any words at all.
    prepositions = {token.idx for token in target.doc if token.pos_ == "ADP" and token.idx != worst.start}
    leading = prepositions - {word.end + 1 for word in words if word.doubt >= CORE_SHARE * worst.doubt}
    words = [word for word in words if word.start not in leading]
    core = _whole(target, [word[:2] for word in words if word.doubt >= CORE_SHARE * worst.doubt])
    options = [core]
    if target.contradicted:
        options += [_whole(target, [worst[:2]]), _whole(target, [word[:2] for word in words])]
    elif (
        judgement.doubt < UNSUPPORTED_DOUBT
        or len(terms(" ".join(statement[start:end] for start, end in core))) > MAX_UNSUPPORTED_TERMS
    ):
        return
    for number, blanks in enumerate(options):
        left = terms(statement) - terms(" ".join(statement[start:end] for start, end in blanks))
        if left and blanks not in options[:number]:
            yield blanks


def _whole(target: Target, words: Blanks) -> Blanks:
    """Runs of adjacent words, widened so that no blank cuts a name or a quantity in two."""
    units = [(entity.start_char, entity.end_char) for entity in target.doc.ents if entity.label_ in ("PERSON", "GPE")]
    units += [(quantity.start, quantity.end) for quantity in find_quantities(target.claim.statement)]
    touched = [unit for unit in units if any(unit[0] < end and start < unit[1] for start, end in words)]
    runs: Blanks = []
    for start, end in sorted(words + touched):
        if runs and start <= runs[-1][1] + 2:
            runs[-1] = (runs[-1][0], max(end, runs[-1][1]))
        else:
            runs.append((start, end))
    return runs
