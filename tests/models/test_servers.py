"""Model servers on loopback: a real one, and faulty ones."""

import json
import subprocess
import sys
import threading
import time
from pathlib import Path

import httpx
import pytest
from langchain_core.language_models.fake_chat_models import FakeListChatModel

from factrace.core.errors import InputError, ModelCallError, ModelLoadError
from factrace.core.records import Frame
from factrace.core.settings import load_settings
from factrace.runs.inputs import settings_of
from factrace.runs.runner import Runner
from factrace.tools.models.pool import Models

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
HELLO = [{"role": "user", "content": "Hello"}]
TOOLS = [
    {"name": "search", "description": "", "parameters": {"type": "object", "properties": {"query": {"type": "string"}}}}
]
KEY = "sk-not-a-real-key-0123456789"


def completion(content="Hi.", finish="stop", tokens=10, choice=None, **message):
    choices = [
        {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content} | message}
        | (choice or {})
    ]
    usage = {"prompt_tokens": tokens, "completion_tokens": 2, "total_tokens": tokens + 2}
    return (
        200,
        {"Content-Type": "application/json"},
        json.dumps({"model": "m", "choices": choices, "usage": usage}).encode(),
    )


def failure(status, message="No.", **headers):
    return status, {"Content-Type": "application/json"} | headers, json.dumps({"error": {"message": message}}).encode()


@pytest.fixture
def served(site):
    """A model whose server gives these answers in turn, and the requests that it got."""

    def served(*answers, **given):
        waiting, requests = iter(answers), []

        def answer(request):
            requests.append(request)
            own = next(waiting, answers[-1])
            return own(request) if callable(own) else own

        return Models(load_settings(model=f"{site(answer).url}/v1#m", **given)).language, requests

    return served


@pytest.fixture
def runner_for(models):
    """The session's local models, with the language model that the settings name."""

    def runner_for(**given):
        settings = settings_of(given)
        own = Models(settings)
        vars(own).update(parser=models.parser, encoder=models.encoder, entailment=models.entailment)
        return Runner(settings, models=own)

    return runner_for


@pytest.mark.slow
def test_a_real_server_writes_a_draft_and_lacks_log_probabilities(runner_for, make_job, free_port):
    port = free_port()
    command = [Path(sys.executable).parent / "transformers", "serve", SMALL, "--host=127.0.0.1", f"--port={port}"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            httpx.Client(transport=httpx.HTTPTransport(retries=9), trust_env=False).get(
                f"http://127.0.0.1:{port}/health"
            )
            runner = runner_for(model=f"http://127.0.0.1:{port}/v1#{SMALL}")
            result = runner.run(
                "check", make_job(None, "The tower is 40 metres tall.", prompt="How tall is the tower?")
            )
            assert "40" in result.draft and result.facts
            with pytest.raises(InputError, match="log-probabilities"):
                runner.models.language.chances("True or False?", ["Cats bark."], ("True", "False"))
        finally:
            server.kill()


def test_429_and_5xx_are_retried_after_as_long_as_the_server_asks(served):
    model, requests = served(
        failure(429, **{"Retry-After": "1"}), failure(503, **{"Retry-After": "0"}), completion("<think>Hm.</think> Hi.")
    )
    started = time.monotonic()
    assert model.reply(HELLO, role="writer", max_tokens=9) == "Hi."
    assert time.monotonic() - started >= 1 and len(requests) == 3
    assert (requests[0]["temperature"], requests[0]["max_tokens"] > 9) == (0, True)


@pytest.mark.parametrize(
    ("answer", "count", "cause"),
    [
        (completion("It is", "length"), 2, "did not end"),
        (completion(""), 2, "can't be used"),
        (completion(tokens=900), 2, "OLLAMA_CONTEXT_LENGTH"),
        (failure(400, "The context is too long."), 1, "too long"),
        (failure(500, **{"Retry-After": "0"}), 4, "server failed"),
        ((200, {}, b"<html>"), 1, "server failed"),
    ],
)
def test_a_bad_reply_is_an_error_with_its_cause(answer, count, cause, served):
    model, requests = served(answer)
    with pytest.raises(ModelCallError, match=cause):
        model.reply(
            [{"role": "user", "content": "word " * (2000 if "OLLAMA" in cause else 2)}], role="writer", max_tokens=9
        )
    assert len(requests) == count


def test_a_server_that_hangs_or_is_not_there(served, free_port, monkeypatch):
    monkeypatch.setattr("factrace.tools.models.server.ATTEMPTS", 1)
    model, _ = served(lambda _: time.sleep(1) or completion(), timeout=0.2)
    with pytest.raises(ModelCallError, match="timed out"):
        model.reply(HELLO, role="writer", max_tokens=9)
    with pytest.raises(ModelLoadError, match="Can't use the model"):
        Models(load_settings(model=f"http://127.0.0.1:{free_port()}/v1#m")).language.reply(
            HELLO, role="writer", max_tokens=9
        )


def test_calls_are_concurrent_and_a_malformed_reply_leaves_its_claim_unchecked(site, runner_for, make_job):
    together = threading.Barrier(2, timeout=10)

    def answer(request):
        sentence = request["messages"][-1]["content"]
        together.wait() if sentence.startswith(("Dogs", "Cats")) else None
        return completion("Sorry!" if "Owls" in sentence else sentence.replace(" are ", " | are | "))

    job = make_job("Dogs are banned. Cats are welcome. Owls are loud.", "All dogs are banned, and cats are welcome.")
    result = runner_for(model=f"{site(answer).url}/v1#m", extractor="llm").run("check", job)
    assert [fact.verdict for fact in result.facts] == ["supported", "supported", "unchecked"]


def test_tool_calls_are_native_then_under_a_schema_then_plain(served):
    call = {"id": "1", "type": "function", "function": {"name": "search", "arguments": '{"query": "x"}'}}
    as_text = completion('Sure: {"name": "search", "arguments": {"query": "x"}} Done.')
    for answers, ways in (
        ([completion(None, tool_calls=[call])], ["tools"]),
        ([failure(400), failure(400), as_text], ["tools", "response_format", None]),
        ([completion("True."), completion("True."), as_text], ["tools", "tools", "response_format"]),
    ):
        model, requests = served(*answers)
        assert model.call_tool("Go.", "A claim.", [], TOOLS, must="search", role="planner").arguments == {"query": "x"}
        assert [next((key for key in ("tools", "response_format") if key in each), None) for each in requests] == ways


def test_the_vision_role_uses_log_probabilities_where_there_are_any(served):
    top = [
        {"token": token, "logprob": chance, "bytes": None}
        for token, chance in (("Yes", -0.5), (" no", -1.5), ("The", -2))
    ]
    model, requests = served(
        completion("Yes", choice={"logprobs": {"content": [top[0] | {"top_logprobs": top}]}}),
        failure(400),
        completion("No."),
    )
    frame, options = Frame(jpeg="AAAA", width=1, height=1), {"yes": ["yes"], "no": ["no"]}
    assert [model.choose(frame, f"Question {n}?", options)["yes"] for n in range(2)] == [
        pytest.approx(0.731, abs=1e-3),
        0,
    ]
    assert requests[0]["messages"][0]["content"][0]["image_url"]["url"].endswith("AAAA")


def test_no_key_is_saved_shown_or_sent_to_the_wrong_server(
    site, runner_for, make_job, cli, home, tmp_path, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai-only")
    server = site(lambda request: failure(400, f"Bad: {request['headers']['Authorization']}"))
    for key, expected in ((None, "Bearer none"), (KEY, "Bearer [key]")):
        result = runner_for(model=f"{server.url}/v1#m", api_key=key, extractor="llm").run(
            "check", make_job("Dogs are banned.", "No dogs.")
        )
        assert expected in result.facts[0].cause
    cli("trace export --out run.json --whole-sources")
    assert KEY not in (tmp_path / "run.json").read_text()
    status, _, error = cli(f"verify x --model https://me:{KEY}@models.example/v1")
    assert status == 2 and KEY not in error


def test_any_langchain_model_serves(runner_for, make_job):
    runner = runner_for(model=FakeListChatModel(responses=["The zoo does not allow dogs."]))
    assert runner.run("refine", make_job(None, prompt="Are dogs allowed?")).text == "The zoo does not allow dogs."


@pytest.mark.parametrize("reply", ["Green.", "The reptile house is painted green."])
def test_a_server_may_fill_a_blank_with_its_words_alone(reply, runner_for, make_job):
    job = make_job("The reptile house is painted blue.", "The reptile house is painted green.")
    result = runner_for(model=FakeListChatModel(responses=[reply])).run("refine", job)
    assert result.text == "The reptile house is painted green."
