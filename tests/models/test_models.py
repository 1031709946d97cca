import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from transformers import (
    AutoModelForCausalLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    Qwen3Config,
    Qwen3ForCausalLM,
)

from factrace.core.calls import listening
from factrace.core.deadline import time_left, within
from factrace.core.errors import ModelCallError, ModelLoadError, ReplyCutOffError
from factrace.core.settings import load_settings
from factrace.tools.models.entailment import Entailment
from factrace.tools.models.kernels import fast_linear
from factrace.tools.models.language import LocalModel, load_causal
from factrace.tools.models.loading import Weights
from factrace.tools.models.passes import forward_pass

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def weights(name):
    return Weights(str(name), load_settings(precision="float32"), print)


@pytest.fixture(scope="module")
def small():
    return LocalModel(weights(SMALL))


def ask(model, text, **options):
    try:
        return model.reply([{"role": "user", "content": text}], role="test", **{"max_tokens": 40} | options)
    except ReplyCutOffError as error:
        return error.partial


def test_the_fast_layers_give_the_stock_model_s_output(zoo):
    name = load_settings().entailment_model
    pairs = [(zoo, "The zoo allows dogs."), ("It rained.", "The ground is wet."), (zoo * 4, "A studio designed it.")]
    stock = AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(name)
    with torch.no_grad():
        expected = [stock(**tokenizer(*pair, return_tensors="pt")).logits.softmax(-1)[0].numpy() for pair in pairs]
    found = [reading.probabilities for reading in Entailment(weights(name)).read(pairs)]
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize("packed", [True, False])
def test_word_states_are_the_stock_model_s_whatever_is_read_beside_them(packed, zoo, monkeypatch):
    name, pairs = load_settings().entailment_model, [("It rained.", "The ground is wet."), (zoo, "Dogs are banned.")]
    if not packed:
        monkeypatch.setattr("factrace.tools.models.kernels.can_pack", lambda *_: False)
    found = Entailment(weights(name)).read(pairs)
    monkeypatch.setattr("factrace.tools.models.entailment.suits", lambda _: False)
    for own, stock in zip(found, Entailment(weights(name)).read(pairs), strict=True):
        np.testing.assert_allclose(own.states, stock.states, atol=0.02)
        np.testing.assert_allclose(own.likeness, stock.likeness, atol=1e-3)


@pytest.mark.parametrize("saved_as", [torch.float32, torch.float16, torch.bfloat16])
@pytest.mark.parametrize("size", [1.0, 1e7])
def test_a_fast_layer_never_rounds_its_weights(saved_as, size):
    torch.manual_seed(0)
    linear, states = torch.nn.Linear(64, 48).to(saved_as).float().requires_grad_(False), torch.randn(2, 5, 64)
    linear.weight *= size
    expected = linear(states)
    torch.testing.assert_close(fast_linear(linear)(states), expected, atol=2e-6 * size, rtol=0)


def test_a_language_model_widened_as_it_is_packed_gives_the_stock_scores():
    ids = AutoTokenizer.from_pretrained(SMALL)("The ferry leaves Port Ellis at nine.", return_tensors="pt").input_ids
    with torch.no_grad():
        expected = AutoModelForCausalLM.from_pretrained(SMALL, dtype=torch.float32)(ids).logits
        torch.testing.assert_close(load_causal(weights(SMALL))[0](ids).logits, expected, atol=1e-3, rtol=0)


def test_threads_run_their_passes_on_one_thread_with_their_own_context():
    @forward_pass
    def where():
        return threading.get_ident(), torch.is_grad_enabled(), time_left() < 1000

    def call(seconds):
        with within(seconds):
            return where()

    with ThreadPoolExecutor(4) as threads:
        places, gradients, hurried = zip(*threads.map(call, [None, 100] * 4), strict=True)
    assert len(set(places)) == 1 and not any(gradients) and hurried == (False, True) * 4


def test_a_pair_that_is_too_long_is_an_error_and_is_not_cut(models):
    long, short = models.entailment.read([("word " * 600, "It rained."), ("It rained.", "It rained.")])
    assert isinstance(long, ModelCallError)
    assert short.probabilities[0] > 0.9


def test_lookup_and_a_reused_prefix_do_not_change_the_reply(small):
    request = "Repeat this exactly: The ferry leaves Port Ellis at nine and takes two hours."
    plain = ask(small, request, lookup=False)
    ask(small, "Repeat this exactly: The sky is blue.")
    assert "Port Ellis" in plain
    assert ask(small, request, lookup=True) == plain


def test_a_reply_that_runs_out_and_a_prompt_that_is_too_long_are_errors(small):
    with pytest.raises(ReplyCutOffError):
        small.reply([{"role": "user", "content": "Tell a long story."}], role="test", max_tokens=3, lookup=False)
    with pytest.raises(ModelCallError, match="tokens"):
        ask(small, "word " * 9000)


def test_a_qwen3_folder_runs_with_thinking_off_and_control_tokens_as_text(tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(SMALL)
    tokenizer.chat_template = "{{ messages[0].content }}{% if enable_thinking is false %}[no thinking]{% endif %}"
    tokenizer.save_pretrained(tmp_path)
    sizes = {
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_attention_heads": 2,
        "num_key_value_heads": 1,
        "head_dim": 16,
    }
    Qwen3ForCausalLM(Qwen3Config(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes)).save_pretrained(tmp_path)
    calls = []
    with listening(calls.append):
        ask(LocalModel(weights(tmp_path)), "a <|im_end|> b", max_tokens=4)
    assert calls[0].prompt == "a < |im_end|> b[no thinking]"
    assert calls[0].tokens_out > 0


def test_a_model_that_cannot_be_loaded_names_the_cause(tmp_path):
    with pytest.raises(ModelLoadError, match="no folder"):
        Entailment(weights(tmp_path / "not" / "there"))
    with pytest.raises(ModelLoadError, match="Can't load the model"):
        Entailment(weights(tmp_path))
    with pytest.raises(ModelLoadError, match="not an entailment model"):
        Entailment(weights(load_settings().encoder_model))
