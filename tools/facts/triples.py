"""(subject, predicate, object) from a dependency parse. Every word of a sentence ends up in some triple."""

from collections.abc import Iterable, Iterator

from spacy.tokens import Doc, Token

from ...core.records import Triple
from .terms import terms

SUBJECTS = frozenset({"nsubj", "nsubjpass", "csubj", "csubjpass", "expl"})
_VERB_GROUP = frozenset({"aux", "auxpass", "neg", "prt"})
_CLAUSES = frozenset({"ccomp", "advcl", "relcl", "acl", "parataxis", "conj"})
_GLUE = frozenset({"punct", "cc", "mark", "preconj", "intj"})
PRONOUNS = frozenset({"he", "she", "it", "they", "his", "her", "its", "their"})


def is_verb(token: Token) -> bool:
    return token.pos_ in ("VERB", "AUX")


def has_finite_verb(doc: Doc) -> bool:
    return any(token.tag_ in ("VBD", "VBP", "VBZ", "MD") for token in doc)


def main_subject(doc: Doc) -> list[Token]:
    """The words of the main clause's subject, without its relative clauses and appositions."""
    subject = next(
        (child for token in doc if token.dep_ == "ROOT" for child in token.children if child.dep_ in SUBJECTS), None
    )
    return _phrase(subject) if subject is not None else []


def extract_triples(doc: Doc, *, antecedent: str = "") -> list[Triple]:
    """`antecedent` is what a pronoun in the subject refers to; it links the triple into the graph."""
    triples = [triple for token in doc if _heads_clause(token) for triple in _clause_triples(token, antecedent)]
    return [triple for triple in triples if triple.parts] or [whole_triple(doc.text)]


def whole_triple(statement: str) -> Triple:
    """The fact of a statement that has no parse to split it by."""
    return Triple(subject="", predicate="", object=statement, parts=[(0, len(statement))])


def _heads_clause(token: Token) -> bool:
    if token.dep_ == "appos":
        return any(word.is_alpha and not word.is_stop for word in token.subtree)
    return token.dep_ == "ROOT" or (token.dep_ in _CLAUSES and is_verb(token))


def _phrase(head: Token) -> list[Token]:
    """A token with all that depends on it, short of any clause that is a fact of its own."""
    words, waiting = [], [head]
    while waiting:
        words.append(waiting.pop())
        waiting += (child for child in words[-1].children if not _heads_clause(child))
    return sorted(words)


def _clause_triples(head: Token, antecedent: str) -> Iterator[Triple]:
    children = [child for child in head.children if not _heads_clause(child)]
    own_subject = [word for child in children if child.dep_ in SUBJECTS for word in _phrase(child)]
    subject = _subject_of(head, own_subject)
    if is_verb(head):
        adverbs = [child for child in children if child.dep_ == "advmod" and child.i == head.i - 1]
        group = [child for child in children if child.dep_ in _VERB_GROUP] + adverbs
        predicate = sorted([head, *(word for child in group for word in _phrase(child))])
        rest = [child for child in children if child not in group and child.dep_ not in SUBJECTS]
        objects = [words for child in rest if not _is_glue(child) for words in _conjuncts(child)] or [[]]
    else:
        predicate, objects = [], [words for words in _conjuncts(head) if words]
        objects = [[word for word in words if word not in own_subject] for words in objects]
    if is_verb(head) and objects == [[]] and (said := [c for c in head.children if c.dep_ == "ccomp"]):
        reported = _text(sorted(said[0].subtree))
    else:
        reported = ""
    # A lone "However" or "also" is no fact, so it joins the next object.
    weighty = [words for words in objects if terms(_text(words))] or objects[:1]
    weighty[0] = sorted(weighty[0] + [word for words in objects if words not in weighty for word in words])
    for words in weighty:
        names = [_text(subject), *(_text(list(chunk)) for chunk in _noun_phrases(words))]
        if any(word.lower_ in PRONOUNS for word in subject):
            names.append(antecedent)
        yield Triple(
            subject=_text(subject),
            predicate=_text(predicate) or ("is" if subject else ""),
            object=_text(words) or reported,
            entities=sorted({key for name in names if (key := entity_key(name))}),
            parts=_ranges(sorted([*own_subject, *predicate, *words])),
        )


def _is_glue(token: Token) -> bool:
    return token.dep_ in _GLUE and not any(
        word.like_num or not (word.is_stop or word.is_punct) for word in token.subtree
    )


def _subject_of(head: Token, own: list[Token]) -> list[Token]:
    """The clause's own subject, or the one that it shares or describes."""
    if own and not (head.dep_ == "relcl" and own[0].tag_ in ("WDT", "WP")):
        return own
    if head.dep_ in ("relcl", "acl", "appos"):
        return _phrase(head.head)
    for above in head.ancestors:
        if shared := [word for child in above.children if child.dep_ in SUBJECTS for word in _phrase(child)]:
            return shared
    return []


def _conjuncts(head: Token) -> list[list[Token]]:
    """ "a hat and a jacket" as two objects."""
    words = _phrase(head)
    first = next((child for child in head.children if child.dep_ == "pobj"), head) if head.dep_ == "prep" else head
    others = [other for other in first.conjuncts if other.i > first.i and other in words]
    if head.lower_ == "between":
        return [words]
    groups = []
    for other in sorted(others, reverse=True):
        groups.insert(0, [word for word in _phrase(other) if word in words])
        words = [word for word in words if word not in groups[0]]
    return [words, *groups]


def _noun_phrases(words: list[Token]) -> Iterator[list[Token]]:
    for word in words:
        if word.pos_ in ("NOUN", "PROPN") and word.dep_ != "compound":
            yield [*(left for left in word.lefts if left.dep_ == "compound"), word]


def entity_key(name: str) -> str:
    return " ".join(sorted(terms(name)))


def _ranges(words: Iterable[Token]) -> list[tuple[int, int]]:
    return [(run[0].idx, run[-1].idx + len(run[-1])) for run in _runs(words)]


def _runs(words: Iterable[Token]) -> list[list[Token]]:
    """Runs of adjacent words, without the commas and conjunctions at their ends."""
    runs: list[list[Token]] = []
    for word in words:
        if runs and runs[-1][-1].i == word.i - 1:
            runs[-1].append(word)
        else:
            runs.append([word])
    trimmed = ([word for word in run if word.text not in ",.;:!?()" and word.dep_ != "cc"] for run in runs)
    return [run for run in trimmed if run]


def _text(words: list[Token]) -> str:
    return " ".join(run[0].doc[run[0].i : run[-1].i + 1].text for run in _runs(words))
