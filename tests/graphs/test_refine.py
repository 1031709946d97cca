import json

import pytest

from factrace.core.calls import listening
from factrace.runs.rows import job_from_row
from factrace.tools.models.pool import Models


@pytest.mark.parametrize(
    ("draft", "expected"),
    [
        ("It holds **180** animals [1].\r\n", "It holds **140** animals [1].\r\n"),
        ("Children under five do not enter free.", "Children under five enter free."),
        ("The zoo allows dogs.", "The zoo does not allow dogs."),
        (
            "Sam Whitfield, who spent ten years training falcons in Spain, said the system cut energy use.",
            "Sam Whitfield said the system cut energy use.",
        ),
        (
            "Dogs are banned. Tickets sold out within an hour. It holds 140 animals.",
            "Dogs are banned. It holds 140 animals.",
        ),
        ("| Item | Value |\n|---|---|\n| Species | 83 |\n", "| Item | Value |\n|---|---|\n| Species | 38 |\n"),
    ],
)
def test_repairs_with_the_real_models(draft, expected, run):
    result = run("refine", draft)
    assert (result.text, result.status, result.stop_reason) == (expected, "grounded", "grounded")
    assert result.risk_by_round[-1] < result.risk_by_round[0]


def test_a_short_answer_is_corrected(run):
    assert run("refine", "Yes.", question="Does the zoo allow dogs?").text == "No."
    assert run("refine", "Cardiff", question="Which city is the studio in?").text == "Bristol"


def test_removing_every_claim_is_flagged(run):
    result = run("refine", "Tickets sold out within an hour.")
    assert (result.text, result.status, result.emptied) == ("", "flagged", True)


def test_a_draft_with_no_claims_is_grounded(run):
    result = run("refine", "Sure! Let me know if you need more.")
    assert (result.status, result.facts, result.edits) == ("grounded", [], [])


def test_the_budget_and_the_rounds_are_kept(run):
    draft = "It holds 180 animals. The system cut energy use by 90 percent."
    result = run("refine", draft, rounds=1, min_repairs=1)
    assert (len(result.edits), result.stop_reason, result.status) == (1, "rounds", "flagged")
    assert [edit.round for edit in run("refine", draft, min_repairs=1).edits] == [1, 2]
    assert run("refine", draft, rounds=0).text == draft


def test_a_doubtful_fact_is_flagged_and_kept(run):
    result = run("refine", "Tickets sold out within an hour.", edit_threshold=0.999)
    assert (result.status, result.edits, result.stop_reason) == ("flagged", [], "plateau")


def test_a_correction_that_is_wrong_too_is_refused(run, script):
    script(lambda *_: "The building was designed by Sam Whitfield.")
    assert "Whitfield" not in run("refine", "The building was designed by Ann Lee.").text


def test_only_changed_text_is_scored_again(run):
    calls = []
    with listening(calls.append):
        run("refine", "Dogs are banned. The reptile house holds 180 animals.")
    hypotheses = [pair["hypothesis"] for call in calls if call.role == "entailment" for pair in call.prompt]
    assert len(hypotheses) == len(set(hypotheses)) == 3


def test_a_clean_draft_never_loads_the_language_model(run, models, monkeypatch):
    monkeypatch.setattr(Models, "language", property(lambda _: pytest.fail("the language model was asked for")))
    assert run("refine", "Dogs are banned.").status == "grounded"


def test_the_model_writes_the_draft_from_a_prompt(run):
    result = run("refine", None, prompt="How many animals does the reptile house hold? Answer in one sentence.")
    assert "140" in result.draft and "140" in result.text


def test_the_paper_preset_takes_the_reply_untested(run, script):
    model = script(lambda role, request: request.replace(" ", " | ", 2) if role == "extractor" else "Pigs fly south.")
    result = run("refine", "Otters swim daily.", "Otters swim daily.", preset="paper")
    assert (result.text, [edit.after for edit in result.edits]) == ("Pigs fly south.", ["Pigs fly south"])
    assert result.risk_by_round[1] > result.risk_by_round[0]
    first = next(request for role, request in model.requests if role == "rewriter")
    assert "Flagged claims:\n- Otters swim daily." in first


@pytest.mark.slow
def test_the_paper_preset_with_the_real_models(run):
    result = run("refine", "The tower is 90 metres tall.", "The tower is 40 metres tall.", preset="paper", rounds=1)
    assert "40" in result.text
    assert result.facts[0].subject == "The tower"


@pytest.mark.slow
def test_the_hard_cases(shared_data, make_runner):
    runner, failed = make_runner(trace=False), []
    for line in (shared_data / "cases" / "refine.jsonl").read_text().splitlines():
        case = json.loads(line)
        result = runner.run("refine", job_from_row(case, 1, shared_data, runner.settings))
        text = result.text
        gone = not any(part in text for part in case["wrong"]) and not any(
            part.lower() in text.lower() for part in case["gone"]
        )
        there = all(
            any(form in text for form in ([part] if isinstance(part, str) else part))
            for part in case["keep"] + case["right"]
        )
        if not (gone and there and (case["wrong"] or (result.status, text) == ("grounded", case["draft"]))):
            failed.append(case["id"])
    assert len(failed) <= 3, failed


def test_a_long_draft_is_repaired_in_windows_as_it_would_be_whole(run, monkeypatch):
    def paragraph(number, count, more=""):
        return f"Shed {number} holds {count} goats.{more}\r\n\r\n- Shed {number} was built in {1900 + number}.\r\n\r\n"

    source = "".join(paragraph(number, 100 + number) for number in range(9))
    draft = "".join(
        paragraph(number, 100 + number + 400 * (number % 2), " Pele lives on Mars." * (number % 3 == 0))
        for number in range(9)
    )
    whole = run("refine", draft, source, alpha=1)
    monkeypatch.setattr("factrace.tools.editing.windows.MARGIN", 30)
    assert run("refine", draft, source, alpha=1).edits == whole.edits and whole.text == source


ACCOUNTS = [["£ million", "2024", "2023"], ["Net debt", "1,204", "1,130"], ["Cash", "44.7", "61.5"]]


@pytest.mark.parametrize(
    "table",
    ["\n".join(map("|".join, [ACCOUNTS[0], ["---"] * 3, *ACCOUNTS[1:]])), "\n".join(map(" ".join, ACCOUNTS))],
    ids=["markdown", "a pdf's lines"],
)
def test_a_table_s_scale_belongs_to_its_figures(table, run):
    draft = "Net debt was £1.2 billion in 2024. Cash was £44.7 million in 2024."
    assert run("refine", draft, table).text == draft
    assert run("check", draft.replace("44.7", "84.7"), table).status == "flagged"


def test_a_yes_turns_with_its_sentence(run):
    result = run("refine", "Yes, water damage is covered [1].", passages=["The warranty does not cover water damage."])
    assert result.text == "No, water damage is not covered [1]."


def test_a_referral_is_no_claim(run):
    draft = "It holds 140 animals. For more details, see [our page](https://zoo.example). Always consult your doctor."
    assert run("refine", f"{draft} Contact support on 555 0199.").text == draft


@pytest.mark.parametrize(
    ("draft", "source"),
    [
        ("Files are kept for at least 30 days.", "Deleted files are kept for at most 30 days."),
        ("Only the account owner can cancel.", "The account owner or any admin can cancel the subscription."),
    ],
)
def test_a_small_word_can_be_the_error(draft, source, run):
    assert run("check", draft, source).status == "flagged"
    assert run("refine", draft, source).text == draft.replace("least", "most")
