"""What a job must be before a model is loaded for it."""

from ..core.errors import InputError
from ..core.records import Job
from ..core.settings import Settings
from ..core.verdicts import Inquiry
from ..tools.media.inline import check_length


def check_job(job: Job, settings: Settings) -> None:
    if (job.draft is None) == (job.prompt is None):
        raise InputError("Give either a draft or a prompt to write one from.")
    if job.prompt is not None and not job.prompt.strip():
        raise InputError("The prompt is empty.")
    for name, text in (("The draft", job.draft), ("The question or prompt", job.question + (job.prompt or ""))):
        check_length(name, len(text or ""), settings.max_draft_chars, "FACTRACE_MAX_DRAFT_CHARS")
    for source in job.sources:
        check_length(source.id, len(source.text), settings.max_source_chars, "FACTRACE_MAX_SOURCE_CHARS")


def check_inquiry(inquiry: Inquiry, settings: Settings) -> None:
    if not any(map(str.isalnum, inquiry.claim)):
        raise InputError("The claim is empty.")
    check_length("The claim", len(inquiry.claim), settings.max_claim_chars, "FACTRACE_MAX_CLAIM_CHARS")
