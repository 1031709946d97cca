"""The paper's repair step: one call on (X, Yₜ, Fₜ) that returns the whole text."""

from collections.abc import Sequence

from ..core.errors import ModelCallError
from ..tools.evidence.index import SourceIndex
from ..tools.models.language import LanguageModel
from .prompting import conversation, source_for

INSTRUCTION = (
    "You edit a draft so that it agrees with its source. You reply with the whole edited draft and nothing else."
)
FLAGGED_RULES = (
    "Correct a flagged claim that the source contradicts, keep one that it supports, and remove one that it can't "
    "confirm. Add no new details, and leave the rest of the draft as it is."
)


def rewrite_flagged(
    text: str, flagged: Sequence[str], index: SourceIndex, model: LanguageModel, *, lookup: bool
) -> str:
    listed = "\n".join(f"- {claim}" for claim in flagged)
    return rewrite(text, f"Flagged claims:\n{listed}\n\n{FLAGGED_RULES}", index, model, lookup=lookup)


def rewrite(text: str, guidance: str, index: SourceIndex, model: LanguageModel, *, lookup: bool) -> str:
    request = f"Source:\n{source_for(text, index)}\n\nDraft:\n{text}\n\n{guidance}"
    budget = 64 + 3 * model.count_tokens(text) // 2
    reply = model.reply(conversation(INSTRUCTION, [], request), role="rewriter", max_tokens=budget, lookup=lookup)
    if not reply:
        raise ModelCallError("the language model's reply is empty")
    return reply
