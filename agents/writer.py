"""Writes the first draft, for `--prompt`."""

from ..core.errors import ReplyCutOffError
from ..tools.evidence.index import SourceIndex
from ..tools.models.language import LanguageModel
from .prompting import conversation, source_for

INSTRUCTION = "Do what the user asks, briefly, from the source alone."
MAX_TOKENS = 1024


def write_draft(prompt: str, index: SourceIndex, model: LanguageModel, *, lookup: bool) -> str:
    request = f"Source:\n{source_for(prompt, index)}\n\n{prompt}"
    try:
        return model.reply(conversation(INSTRUCTION, [], request), role="writer", max_tokens=MAX_TOKENS, lookup=lookup)
    except ReplyCutOffError as error:
        raise ReplyCutOffError(f"No draft was written: {error}. Ask for a shorter text, or give --draft.") from error
