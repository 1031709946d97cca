import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from factrace.core.records import Job
from factrace.core.settings import load_settings
from factrace.runs.runner import Runner
from factrace.tools.media.inline import source_from_value, sources_from_passages
from factrace.tools.models.pool import Models

settings.register_profile(
    "quick", max_examples=60, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

ZOO = (
    "Harlow Park Zoo opened a new reptile house on 2 June 2019. It holds 140 animals from 38 species. "
    "Keeper Sam Whitfield said the heating system cut energy use by 22 percent. Children under five enter free. "
    "The zoo does not allow dogs. The building was designed by Marsh & Oak, a studio in Bristol."
)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("FACTRACE_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("FACTRACE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def models():
    """The real default models. Each loads when a test first needs it."""
    return Models(load_settings())


@pytest.fixture(scope="session")
def parser(models):
    return models.parser


@pytest.fixture
def shared_models(models, monkeypatch):
    """Lets the command line and the Python API use the session's loaded models."""
    monkeypatch.setattr("factrace.runs.runner.Models", lambda *_, **__: models)
    monkeypatch.setattr("factrace.api._models", lambda *_: models)


@pytest.fixture
def make_runner(models):
    return lambda **given: Runner(load_settings(**given), models=models)


@pytest.fixture
def make_job():
    def make(draft, source=ZOO, *, passages=None, **fields):
        sources = [source_from_value(source, "source")] if passages is None else sources_from_passages(passages)
        return Job(sources=sources, draft=draft, **fields)

    return make


@pytest.fixture
def run(make_runner, make_job):
    def run(kind, draft, source=ZOO, *, passages=None, question="", prompt=None, **given):
        job = make_job(draft, source, passages=passages, question=question, prompt=prompt)
        return make_runner(**given).run(kind, job)

    return run


@pytest.fixture
def zoo():
    return ZOO


class ScriptedModel:
    """Stands in for the language model in tests of control flow."""

    def __init__(self, script):
        self.script, self.requests = script, []

    def count_tokens(self, text):
        return len(text.split())

    def reply(self, messages, *, role, **_):
        self.requests.append((role, messages[-1]["content"]))
        return self.script(role, messages[-1]["content"])


@pytest.fixture
def script(models, monkeypatch):
    def install(reply):
        model = ScriptedModel(reply)
        monkeypatch.setitem(vars(models), "language", model)
        return model

    return install


@pytest.fixture
def shared_data():
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the public data sets are not beside the checkout")
    return folder
