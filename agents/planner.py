"""The role that drives `verify`'s tools itself, for `--planner llm`."""

import json
from collections.abc import Sequence
from datetime import date
from typing import Any

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel, Field, ValidationError

from ..core.errors import ModelCallError
from ..core.records import Record
from ..core.verdicts import ClaimVerdict, Excerpt
from ..tools.dating.written import spell
from ..tools.models.language import LanguageModel
from ..tools.models.tool_calls import ToolCall, ToolTurn
from .prompting import instruction_for

INSTRUCTION = (
    "You are a fact-checker. Judge the claim only by the passages that search returns, never by what you remember. "
    "Search for the claim's key words. If a part of the claim is still open, search again in other words. "
    "Then call decide: supported if the passages say what the claim says, refuted if they say something else, "
    "not_enough_evidence if they don't say. Where reports differ, the later one holds."
)


class Proposal(BaseModel):
    """Give the verdict, and the ids of the passages that show it."""

    model_config = {"title": "decide"}

    verdict: ClaimVerdict
    passages: list[str] = Field(default=[], description="Ids, as they stand in square brackets.")

    def cited(self, excerpts: Sequence[Excerpt]) -> list[Excerpt]:
        """Small models often quote a passage instead of naming it."""
        quotes = [quote for each in self.passages if len(quote := " ".join(each.split())) > 20]
        return [
            excerpt
            for excerpt in excerpts
            if any(excerpt.passage in name for name in self.passages)
            or any(quote in " ".join(excerpt.text.split()) for quote in quotes)
        ]


class Move(Record):
    """What the model did with its turn."""

    call: ToolCall
    proposal: Proposal | None = None


def next_move(
    claim: str, as_of: date, turns: Sequence[ToolTurn], search: BaseTool, model: LanguageModel, *, last: bool
) -> Move:
    """It has to search before it may decide, and to decide on its last turn."""
    tools: list[dict[str, Any]] = [convert_to_openai_tool(tool)["function"] for tool in (search, Proposal)]
    request = f"Today is {spell(as_of)}.\nClaim: {claim}"
    must = "decide" if last else None if turns else search.name
    call = model.call_tool(instruction_for("planner", INSTRUCTION), request, turns, tools, must=must, role="planner")
    try:
        if call.name == "decide":
            return Move(call=call, proposal=Proposal.model_validate(call.arguments))
    except ValidationError:
        raise ModelCallError(f"the planner's verdict can't be read: {json.dumps(call.arguments)}") from None
    if call.name != search.name or not isinstance(call.arguments.get("query"), str):
        raise ModelCallError(f"the planner asked for {call.name} with {json.dumps(call.arguments)}, which is no tool")
    return Move(call=call)
