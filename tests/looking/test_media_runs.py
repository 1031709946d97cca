"""`check` and `refine` against pictures and sound, with the real models."""

import json

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw, ImageFont
from transformers import ASTConfig, ASTFeatureExtractor, ASTForAudioClassification

from factrace.core.records import Observation, Passage
from factrace.core.settings import load_settings
from factrace.storage.database import Database
from factrace.storage.reading import read_run
from factrace.tools.looking.respelling import respell
from factrace.tools.media.files import read_source
from factrace.tools.media.recordings import RATE
from factrace.tools.models.hearing import SoundModel
from factrace.tools.models.loading import Weights
from factrace.tools.perception.perceive import perceive
from factrace.views.exports import export_run


@pytest.fixture(autouse=True)
def no_sound_model(models, monkeypatch):
    monkeypatch.setitem(vars(models), "sounds", "no sound model is set")


def flagged(result):
    return [result.text[span.start : span.end] for span in result.spans]


def test_a_photo(hold, photo, home, tmp_path):
    mug = photo("knife")
    mood = "The scene creates a slightly menacing mood."
    result = hold("refine", f"A green mug stands beside a knife and a guitar. {mood}", mug)
    assert (result.text, result.status) == (f"A white mug stands beside a knife. {mood}", "grounded")
    assert all(fact.end < result.text.index(mood) for fact in result.facts)
    evidence = result.facts[0].evidence[0]
    assert evidence.source == str(mug) and evidence.box[2] - evidence.box[0] < Image.open(mug).width
    assert b"data:image/jpeg" in export_run(read_run(Database(home), result.run_id), as_page=True, whole_sources=False)
    assert flagged(hold("check", "There are four mugs.", mug)) == ["four"]
    assert flagged(hold("check", "There is no knife.", mug)) == ["knife"]
    assert hold("refine", "A mug stands in Lisbon.", mug).status == "unchecked"
    (tmp_path / "note.txt").write_text("The set costs 40 euros. It is made in Porto.")
    mixed = hold(
        "check", "A knife lies by a mug. The set costs 90 euros. It is made in Porto.", mug, tmp_path / "note.txt"
    )
    assert "90" in flagged(mixed)[0] and len(flagged(mixed)) == 1


def test_the_observation_graph_never_holds_what_a_draft_asked(hold, photo, home):
    runs = [hold("check", f"There is a {thing}.", photo("bear")).run_id for thing in ("trombone", "bear")]
    first, second = (next(s for s in read_run(Database(home), run)["steps"] if s["node"] == "observe") for run in runs)
    assert first["changes"] == second["changes"] and "trombone" not in json.dumps(first)


def test_the_vision_model_writes_the_draft(hold, photo):
    assert "bear" in hold("refine", None, photo("bear"), prompt="Describe this photo in one sentence.").text


def test_a_scan_is_read(hold, tmp_path):
    page = Image.new("RGB", (1240, 700), "white")
    words = (
        "The mill at Eastmere was built in 1850 by a family of weavers, and\nit employed 240 people until it closed."
    )
    ImageDraw.Draw(page).multiline_text((80, 80), words, "black", ImageFont.load_default(32), spacing=12)
    Image.new("RGB", (99, 99), "white").save(tmp_path / "scan.pdf", save_all=True, append_images=[page])
    result = hold("refine", "The mill was built in 1850. It employed 420 people.", tmp_path / "scan.pdf")
    assert result.text == "The mill was built in 1850. It employed 240 people."
    assert result.facts[0].evidence[0].page == 2 and result.facts[0].evidence[0].box


def test_speech(hold, speech, record, home):
    path = record(
        "call.mp3", sounds=[np.zeros(55 * RATE), speech("his blue coat"), np.zeros(4 * RATE), speech("Forbes")]
    )
    result = hold("check", "The old man wore boots. His coat was red. The women promised to help elect Mr Forbz.", path)
    assert "red" in flagged(result)[0] and len(flagged(result)) == 1
    assert 54 < result.facts[0].evidence[0].time[0] < 58 and "Forbes" in result.facts[-1].evidence[0].text
    assert b"data:audio/mpeg" in export_run(read_run(Database(home), result.run_id), as_page=True, whole_sources=False)
    barking = hold("refine", "A dog barks in the background.", path)
    assert (barking.status, barking.edits) == ("unchecked", []) and "sound" in barking.facts[0].cause


@pytest.mark.parametrize(
    ("heard", "drafted", "same"),
    [
        ("Catherine", "Kathryn", True),
        ("Steven", "Stephen", True),
        ("John", "Jon", True),
        ("John", "Jane", False),
        ("Maria", "Mario", False),
        ("Austria", "Australia", False),
    ],
)
def test_a_name_is_respelled_only_where_it_sounds_the_same(heard, drafted, same):
    observation = Observation(passages=[Passage(text=f"Ask {heard} today.", sense="speech")])
    assert (drafted in respell([observation], f"They ask {drafted}.")[0].passages[0].text) is same


def test_no_speech_is_invented(shared_data, models):
    clips = sorted((shared_data / "data" / "sounds" / "audio").iterdir())
    observed = [perceive(read_source(clip, load_settings()), load_settings(), models) for clip in clips]
    assert len(observed) == 20 and [passage.text for each in observed for passage in each.passages] == []


def test_sound_events_become_timed_evidence(hold, record, models, monkeypatch, tmp_path):
    """A tiny model from its config, set to hear one sound: this tests the path, not any model's ear."""
    config = ASTConfig(hidden_size=16, num_hidden_layers=1, num_attention_heads=1, intermediate_size=16)
    config.id2label = {0: "Rain", 1: "Siren"}
    model = ASTForAudioClassification(config)
    model.classifier.dense.bias.data = torch.tensor([9.0, -9.0])
    for part in (model, ASTFeatureExtractor()):
        part.save_pretrained(tmp_path / "ast")
    monkeypatch.setitem(vars(models), "sounds", SoundModel(Weights(str(tmp_path / "ast"), load_settings(), print)))
    path = record("a.wav", sounds=[np.random.default_rng(0).normal(0, 0.1, 15 * RATE)])
    result = hold("check", "Rain is heard. A siren is heard.", path)
    assert [fact.flagged for fact in result.facts] == [False, True] and result.facts[0].evidence[0].time == (0, 15)


@pytest.mark.slow
def test_a_video(hold, photo, speech, record):
    path = record("clip.mp4", [photo("bear"), photo("tennis")], [speech("his blue coat")])
    true = "A bear lies on a rock. Then a man holds a racket. The speaker says that the old man wore boots."
    result = hold("check", true, path)
    assert result.status == "grounded" and any(each.time[0] == 4 for fact in result.facts for each in fact.evidence)
    assert flagged(hold("check", true.replace("bear", "zebra"), path)) == ["zebra"]
    assert "sandals" in flagged(hold("check", true.replace("boots", "sandals"), path))[0]
    assert flagged(hold("check", "A man holds a racket. Then a bear lies on a rock.", path)) == ["Then"]
    repaired = hold("refine", "The video shows a bear after it shows a man.", path)
    assert repaired.text == "The video shows a bear before it shows a man."
    assert hold("check", "There is a zebra.", path, frames=1).status == "unchecked"


def test_eval_chair(shared_data, cli, monkeypatch):
    monkeypatch.setattr("factrace.evaluation.chair.CAPTION_TOKENS", 24)
    results = cli("eval chair --limit 1 --rewrite-photos 0 --out report --json --data", shared_data / "data" / "coco")[
        1
    ]
    people = [line["metrics"] for line in results["table"] if line["captions"] == "people"]
    assert [each["object_recall"]["value"] > 0 for each in people] == [True, True] and "object" in results["planted"]
