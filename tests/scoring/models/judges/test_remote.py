import logging
import math
import threading
import time
from email.utils import formatdate

import pytest
from pydantic import SecretStr, ValidationError

from scoring import Scorer
from scoring.cache import MemoryCache
from scoring.config import ScoringConfig
from scoring.errors import ModelUnavailableError
from scoring.models.judges.base import Prompt, rate_once
from scoring.models.judges.config import JudgeConfig
from scoring.models.judges.remote import RemoteJudge
from tests.chat_stand_in import ChatStandIn, Reply, says, scores

pytestmark = pytest.mark.slow

KEY = "sk-made-up-for-this-test"


def make_judge(server, key=None, **settings):
    return RemoteJudge(JudgeConfig(**server.judge(**settings)), key and SecretStr(key))


def rate(judge, count=1, cache=None):
    prompts = [Prompt("Rate.", str(i)) for i in range(count)]
    return [row[0] for row in rate_once(judge, prompts, cache or MemoryCache())]


def in_turn(*replies):
    waiting = iter(replies)
    return lambda request: next(waiting)


def test_asks_for_a_strict_schema_and_sends_no_key_unless_it_has_one(monkeypatch):
    for name in ("HF_TOKEN", "OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    with ChatStandIn(lambda request: scores(4)) as server:
        assert rate(make_judge(server)) == [4]
        rate(make_judge(server, f"{KEY}\n"))
    keyless, keyed = server.requests
    assert "Authorization" not in keyless.headers
    assert KEY not in str(keyless.headers)
    assert keyed.headers["Authorization"] == f"Bearer {KEY}"
    assert keyless.body["temperature"] == 0
    wanted = keyless.body["response_format"]["json_schema"]
    assert wanted["strict"] is True
    assert wanted["schema"]["required"] == ["score"]
    assert wanted["schema"]["additionalProperties"] is False


def test_parameters_change_the_request_and_the_signature():
    parameters = {"temperature": None, "max_tokens": None, "max_completion_tokens": 900}
    with ChatStandIn(lambda request: scores(4)) as server:
        judge = make_judge(server, parameters=parameters, structured_output=False)
        rate(judge)
        assert judge.signature != make_judge(server, structured_output=False).signature
        assert make_judge(server, KEY, concurrency=9).signature == make_judge(server).signature
    assert set(server.requests[0].body) == {"model", "messages", "max_completion_tokens"}
    assert "127.0.0.1" not in judge.signature


@pytest.mark.parametrize(
    "content",
    [
        '{"score": 3}',
        '```json\n{"score": 3.0}\n```',
        " 3\n",
        "<think>5?</think>3",
        "5?</think>3",
        [
            {"type": "thinking", "text": "5?"},
            {"type": "text", "text": '{"score":'},
            {"type": "text", "text": "3}"},
        ],
    ],
)
def test_reads_a_score(content):
    with ChatStandIn(lambda request: says(content)) as server:
        assert rate(make_judge(server)) == [3]


@pytest.mark.parametrize(
    "reply",
    [
        *map(scores, (0, 6, 2.5, True, "5", None, [5])),
        says([{"type": "refusal", "refusal": "No."}]),
        *map(says, ("I can't help with that.", 'It says {"score": 5}, so no.', "[5]")),
        says('{"score": 5}', refusal="No."),
        says('{"score": 5}', "length"),
        says('{"score": 5}', "content_filter"),
        Reply({"error": {"code": "content_filter"}}, 400),
        Reply({"error": {"code": "context_length_exceeded"}}, 400),
    ],
)
def test_a_refusal_or_an_unreadable_answer_is_missing_and_not_asked_again(reply):
    cache = MemoryCache()
    with ChatStandIn(lambda request: reply) as server:
        assert all(math.isnan(rate(make_judge(server), cache=cache)[0]) for _ in range(2))
    assert len(server.requests) == 1


@pytest.mark.parametrize("content", [None, "", []])
def test_an_empty_reply_is_missing_and_asked_again(content):
    with ChatStandIn(in_turn(says(content), scores(4))) as server:
        scorer = Scorer(["llm_s"], config=ScoringConfig(judges=[server.judge()]))
        first, second = (scorer.score(["He go ."], ["He goes ."])["llm_s"].score for _ in range(2))
    assert (math.isnan(first), second) == (True, 4)


@pytest.mark.parametrize(
    "reply",
    [
        says("", "length"),
        says("<think>The verb agrees, so", "length"),
        says(None, "length", reasoning_content="The verb agrees, so"),
        says(None, reasoning="The verb agrees."),
    ],
)
def test_a_model_that_only_thinks_fails_with_the_cause_and_nothing_is_kept(reply):
    cache, prompts = MemoryCache(), [Prompt("Rate.", "A line.")]
    with ChatStandIn(in_turn(reply, says("4", reasoning_content="It is fine."))) as server:
        judge = make_judge(server)
        with pytest.raises(ModelUnavailableError, match=r"thinking model.*max_tokens"):
            rate_once(judge, prompts, cache)
        assert rate_once(judge, prompts, cache)[0].tolist() == [4]


def test_concurrency_is_used_and_bounded_and_scores_keep_their_places():
    three_at_once, a_fourth = threading.Barrier(3, timeout=10), threading.Semaphore(3)

    def script(request):
        if not a_fourth.acquire(blocking=False):
            return Reply("too many at once", 400)
        three_at_once.wait()
        time.sleep(0.02)
        a_fourth.release()
        return scores(int(request.material) % 5 + 1)

    with ChatStandIn(script) as server:
        assert rate(make_judge(server, concurrency=3), 9) == [1, 2, 3, 4, 5, 1, 2, 3, 4]


def test_waits_as_long_as_retry_after_says():
    with ChatStandIn(in_turn(Reply("", 429, {"Retry-After": "0.8"}), scores(2))) as server:
        assert rate(make_judge(server)) == [2]
    assert server.requests[1].at - server.requests[0].at >= 0.8


@pytest.mark.parametrize("header", [lambda: "600", lambda: formatdate(time.time() + 600)])
def test_a_long_retry_after_gives_up_at_once_and_is_remembered(header):
    with ChatStandIn(lambda request: Reply("", 429, {"Retry-After": header()})) as server:
        judge = make_judge(server)
        for _ in range(2):
            with pytest.raises(ModelUnavailableError, match="pause of 10 minutes"):
                rate(judge)
    assert len(server.requests) == 1


def test_tries_again_after_a_server_error():
    with ChatStandIn(in_turn(Reply("", 503, {"Retry-After": "soon"}), scores(2))) as server:
        assert rate(make_judge(server)) == [2]


@pytest.mark.parametrize(
    ("reply", "reason", "calls"),
    [
        (Reply("", 500, {"Retry-After": "0.01"}), "HTTP 500", 2),
        (Reply("x" * 3_000_000), "connection failed", 2),
        (Reply("<html>Welcome</html>"), "not a chat completion", 1),
        (Reply({"choices": [{}]}), "not a chat completion", 1),
        (Reply({"error": "overloaded", **says(None).body}), "was an error.*overloaded", 2),
        (Reply({"choices": [{"error": {"code": 502}, "message": {}}]}), "was an error", 2),
        (says('{"score": 5}', "error"), "was an error", 2),
        (Reply({"error": {"code": "insufficient_quota"}}, 429), "out of quota", 1),
        (Reply({"error": "no model of that name"}, 404), "no model of that name", 1),
        (Reply("x" * 500, seconds_a_byte=0.02), "no answer in 0.3 s", 2),
    ],
)
def test_an_outage_is_an_error_and_never_a_value(reply, reason, calls):
    with ChatStandIn(lambda request: reply) as server:
        timeout = 0.3 if reply.seconds_a_byte else 30
        judge = make_judge(server, attempts=2, concurrency=1, timeout_seconds=timeout)
        with pytest.raises(ModelUnavailableError, match=f"(?s)scripted is unavailable.*{reason}"):
            rate(judge, 20)
    assert len(server.requests) == calls


def test_a_server_that_has_stopped():
    with ChatStandIn(None) as server:
        judge = make_judge(server, attempts=1)
    with pytest.raises(ModelUnavailableError, match="connection failed"):
        rate(judge)


@pytest.mark.parametrize(("status", "key"), [(401, KEY), (400, KEY), (400, f"{KEY}\nmore")])
def test_the_key_reaches_no_message_and_no_log(status, key, caplog):
    caplog.set_level(logging.DEBUG)
    with (
        ChatStandIn(lambda request: Reply(f"Bad key {KEY}", status)) as server,
        pytest.raises(ModelUnavailableError) as caught,
    ):
        rate(make_judge(server, key))
    config = ScoringConfig(judges=[server.judge()], judge_keys={"scripted": key})
    assert KEY not in f"{caught.value} {caplog.text} {config!r} {config.model_dump_json()}"


@pytest.mark.parametrize(
    "judges",
    [
        [{"model": "m", "url": f"http://me:{KEY}@127.0.0.1/v1"}],
        [{"model": "m", "url": f"http://127.0.0.1/v1?key={KEY}"}],
        [{"model": "m", "url": "127.0.0.1/v1"}],
        [{"model": "m", "api_key": KEY}],
        [{"model": "m", "name": "<b>"}],
        [{"model": "a/m"}, {"model": "b/m"}],
    ],
)
def test_refuses_settings_that_would_leak_or_confuse(judges):
    with pytest.raises(ValidationError) as caught:
        ScoringConfig(judges=judges)
    assert KEY not in " ".join(error["msg"] for error in caught.value.errors())
