import pytest

from scoring.errors import GecError, ModelUnavailableError, full_reason, public_reason
from scoring.models.judges.config import JudgeConfig
from scoring.models.judges.prompts import sentence_prompt
from scoring.models.judges.remote import RemoteJudge
from tests.chat_stand_in import ChatStandIn, Reply


@pytest.mark.parametrize(
    ("message", "public"),
    [
        (
            "The checkpoint in /srv/ann/qe has no tokenizer.",
            "The checkpoint in … has no tokenizer.",
        ),
        ("'~/qe' is not a Hub repo (owner/name).", "'…' is not a Hub repo (owner/name)."),
        ("No answer from https://me:pw@mirror.example/a.", "No answer from …."),
        ("Could not get it.\n  mirror.example: refused", "Could not get it."),
    ],
)
def test_the_public_sees_no_path_or_address(message, public):
    assert public_reason(GecError(message)) == public


def test_the_public_sees_none_of_a_librarys_words():
    cause = OSError("hub.internal refused\nthe connection")
    error = GecError(f"Could not download owner/name: {cause}")
    error.__cause__ = cause
    assert public_reason(error) == "Could not download owner/name."
    assert "hub.internal" not in public_reason(cause)


@pytest.mark.slow
def test_only_the_operator_sees_what_a_judge_quotes_back():
    with ChatStandIn(lambda _: Reply("Bad input: She have two cats", 400)) as server:
        judge = RemoteJudge(JudgeConfig(**server.judge()))
        with pytest.raises(ModelUnavailableError) as down:
            list(judge.rate([sentence_prompt("She have two cats", "")]))
    assert public_reason(down.value) == "The judge scripted is unavailable: HTTP 400."
    assert "two cats" in full_reason(down.value)
