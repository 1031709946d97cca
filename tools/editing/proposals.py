"""A flagged claim, and an edit proposed for it. No proposal is trusted: each must pass `acceptance.py`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from spacy.tokens import Doc

from ...core.records import Claim
from ...core.results import Judgement, WordDoubt
from .splice import Change, place_change


@dataclass(frozen=True)
class Proposal:
    action: Literal["correct", "remove"]
    changes: list[Change]
    """In the draft's offsets."""
    taken: list[tuple[int, int]]
    """What it replaces or removes, in the statement's offsets."""


@dataclass(frozen=True)
class Target:
    """A flagged claim where it stands."""

    text: str
    claim: Claim
    doc: Doc
    judgement: Judgement

    def propose(self, action: Literal["correct", "remove"], changes: list[Change]) -> Iterator[Proposal]:
        placed = [place_change(self.text, self.claim, change) for change in changes]
        if changes and all(placed):
            yield Proposal(action, [change for change in placed if change], [change[:2] for change in changes])

    def is_marked(self, start: int, end: int) -> bool:
        return any(first < end and start < last for first, last in self.judgement.marks)

    @property
    def contradicted(self) -> bool:
        return any(finding.verdict == "contradicted" for finding in self.judgement.findings)

    @property
    def marked_words(self) -> list[WordDoubt]:
        """Those that are the draft's own. The paper's scorer judges no words."""
        return [word for word in self.judgement.words if self.is_marked(*word[:2]) and self.claim.locate(*word[:2])]

    @property
    def worst_word(self) -> WordDoubt | None:
        return max(self.marked_words, key=lambda word: word.doubt, default=None)
