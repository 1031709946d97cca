"""The prompt that asks a language model to correct, keep or remove one claim."""

from ..tools.editing.proposals import Target
from ..tools.evidence.index import SourceIndex
from ..tools.models.language import LanguageModel
from .prompting import conversation

KEEP, REMOVE = "KEEP", "REMOVE"


def ask_for_correction(target: Target, earlier: str, index: SourceIndex, model: LanguageModel, *, lookup: bool) -> str:
    return REMOVE
