"""Tool calls as plain JSON, which works whether or not a chat template knows of tools, and in a server's own form."""

import json
from collections.abc import Sequence
from typing import Any

from pydantic_core import from_json

from ...core.errors import ModelCallError
from ...core.records import Record

Message = dict[str, str]
_FORMAT = 'Answer with one call and nothing else, as {"name": "...", "arguments": {...}}. The tools:'


class ToolCall(Record):
    name: str
    arguments: dict[str, Any]


class ToolTurn(Record):
    call: ToolCall
    reply: str


def write_messages(
    instruction: str, request: str, turns: Sequence[ToolTurn], tools: Sequence[dict[str, Any]]
) -> list[Message]:
    system = "\n".join([instruction, "", _FORMAT, *map(json.dumps, tools)])
    messages = [{"role": "system", "content": system}, {"role": "user", "content": request}]
    for turn in turns:
        messages.append({"role": "assistant", "content": json.dumps(turn.call.model_dump(), ensure_ascii=False)})
        messages.append({"role": "user", "content": f"Result of {turn.call.name}:\n{turn.reply}\n\n{request}"})
    return messages


def opening(tools: Sequence[dict[str, Any]], must: str | None) -> str:
    """The words put in the model's mouth, so that what follows is a call."""
    first = next((next(iter(tool["parameters"]["properties"])) for tool in tools if tool["name"] == must), None)
    return f'{{"name": "{must}", "arguments": {{"{first}": "' if first else '{"name": "'


def read_call(reply: str) -> ToolCall:
    """What was cut off, or follows the call, is ignored."""
    try:
        call = ToolCall.model_validate(from_json(reply, allow_partial="trailing-strings"))
    except ValueError:
        raise ModelCallError(f"the language model's reply is not a tool call: {reply[:200]}") from None
    # A small model may wrap its arguments as their schema does.
    wrapped = call.arguments.get("properties")
    return ToolCall(name=call.name, arguments=wrapped) if isinstance(wrapped, dict) else call


def native_messages(instruction: str, request: str, turns: Sequence[ToolTurn]) -> list[dict[str, Any]]:
    """The same conversation, for a server that knows of tools."""
    messages: list[dict[str, Any]] = [{"role": "system", "content": instruction}, {"role": "user", "content": request}]
    for number, turn in enumerate(turns):
        # Some chat templates insist on nine letters and digits.
        name = f"call{number:05}"
        function = {"name": turn.call.name, "arguments": json.dumps(turn.call.arguments)}
        messages.append(
            {"role": "assistant", "content": "", "tool_calls": [{"id": name, "type": "function", "function": function}]}
        )
        messages.append({"role": "tool", "tool_call_id": name, "content": turn.reply})
    return messages


def response_format(tools: Sequence[dict[str, Any]]) -> dict[str, Any]:
    fields = {
        "name": {"enum": [tool["name"] for tool in tools]},
        "arguments": {"anyOf": [tool["parameters"] for tool in tools]},
    }
    schema = {"type": "object", "properties": fields, "required": list(fields)}
    return {"response_format": {"type": "json_schema", "json_schema": {"name": "call", "schema": schema}}}
