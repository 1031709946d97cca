"""The graph's state. Each extraction node has its own input schema, which is all that it can see."""

from operator import add
from typing import Annotated

from pydantic import BaseModel

from ...core.records import Claim, Observation, Source
from ...core.results import Edit, Judgement, Rejection, StopReason


class SourceSide(BaseModel):
    """What the observation graph is built from: no draft, prompt or question."""

    sources: list[Source]


class DraftSide(BaseModel):
    """What the claim graph is built from: no source, beyond the ids that the draft may cite."""

    text: str
    question: str = ""
    citable: list[str] = []


class Input(SourceSide):
    text: str | None = None
    prompt: str | None = None
    question: str = ""
    citable: list[str] = []


class State(Input):
    draft: str | None = None
    observations: list[Observation] = []
    claims: list[Claim] = []
    judgements: list[Judgement] = []
    round: int = 0
    risk_by_round: Annotated[list[float], add] = []
    selected: list[tuple[int, int]] = []
    """This round's facts, as (claim number, fact number)."""
    tried: Annotated[list[str], add] = []
    """Digests of what was offered for repair and stayed as it was."""
    edits: Annotated[list[Edit], add] = []
    rejections: Annotated[list[Rejection], add] = []
    stop_reason: StopReason | None = None
