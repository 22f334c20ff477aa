"""SOME, Scribendi and IMPARA against plain transformers, one line at a time."""

import math
import shutil

import numpy as np
import pytest
import torch
from transformers import (
    AutoModel,
    AutoModelForCausalLM,
    AutoTokenizer,
    BertConfig,
    BertForSequenceClassification,
)

from scoring import Scorer, ScoringConfig
from scoring.errors import ModelUnavailableError
from scoring.known_answers import check_known_answers
from scoring.metrics.base import Line
from scoring.models import packed
from scoring.models.heads import LAYERS
from scoring.models.pinned import BERT, GPT2

pytestmark = pytest.mark.slow

SOURCE = "My sister have two cat at home ."
HYPOTHESES = [
    "My sister has two cats at home .",
    "My sister have two cat at",
    "My sister have two cat at home .",
    "My sister have cat two home at .",
    "Volcanoes erupt .",
    "",
    "My sister has two cats , " * 30,
]


def numbers(metric, hypotheses=HYPOTHESES):
    return metric.score_lines([Line(SOURCE, hypothesis) for hypothesis in hypotheses])


def test_the_models_give_the_known_answers(voting_scorer, monkeypatch):
    check_known_answers(voting_scorer)
    model = voting_scorer.models.language_model
    monkeypatch.setattr(model, "log_perplexities", lambda texts, rough: [5.5])
    with pytest.raises(ModelUnavailableError, match="perplexity"):
        check_known_answers(voting_scorer)


@torch.inference_mode()
def test_perplexity_equals_a_plain_pass(voting_scorer):
    tokenizer = AutoTokenizer.from_pretrained(GPT2.folder())
    model = AutoModelForCausalLM.from_pretrained(GPT2.folder())
    texts = [text for text in HYPOTHESES if text]
    inputs = [tokenizer(tokenizer.bos_token + x, return_tensors="pt").input_ids for x in texts]
    expected = [model(ids, labels=ids).loss.item() for ids in inputs]
    ours = voting_scorer.models.language_model.log_perplexities([*texts, ""])
    assert ours == pytest.approx([*expected, math.inf], abs=1e-4)


@torch.inference_mode()
def test_pooling_equals_a_plain_pass(voting_scorer):
    tokenizer = AutoTokenizer.from_pretrained(BERT.folder())
    model = AutoModel.from_pretrained(BERT.folder())
    for text, ours in zip(HYPOTHESES, voting_scorer.models.encoder.pool(HYPOTHESES), strict=True):
        inputs = tokenizer(text, truncation=True, max_length=128, return_tensors="pt")
        states = model(**inputs, output_hidden_states=True).hidden_states
        np.testing.assert_allclose(ours, [states[x][0].mean(0) for x in LAYERS], atol=1e-4)


def test_each_metric_follows_its_formula(voting_scorer):
    some, scribendi, impara = (numbers(metric) for metric in voting_scorer.metrics)
    assert scribendi[[0, 2, 3, 4, 5], 0].tolist() == [1, 0, -1, -1, -1]
    assert some[:, 0] == pytest.approx(some[:, 1:] @ [0.55, 0.43, 0.02], abs=1e-6)
    assert some[0, 0] > some[2, 0] > some[3, 0]
    assert impara[0, 0] > impara[2, 0] > 0
    assert impara[4, 0] == 0 < impara[4, 2]
    assert np.isfinite([some[:, 0], scribendi[:, 0], impara[:, 0]]).all()


def test_a_lines_score_does_not_depend_on_its_batch(voting_scorer, demo, monkeypatch):
    monkeypatch.setattr(packed, "PACK_TOKENS", 200)
    for metric in voting_scorer.metrics:
        alone = np.vstack([numbers(metric, [hypothesis]) for hypothesis in HYPOTHESES])
        together = numbers(metric, [*demo.source[:20], *HYPOTHESES])[20:]
        np.testing.assert_allclose(together, alone, atol=1e-4)


def test_control_tokens_in_a_line_are_plain_text(voting_scorer):
    spelled, spaced = voting_scorer.models.encoder.pool(["a [SEP] b", "a [ SEP ] b"])
    np.testing.assert_allclose(spelled, spaced, atol=1e-4)


@pytest.fixture(scope="module")
def checkpoints(tmp_path_factory):
    """The published architecture, but narrower, with random weights."""
    root = tmp_path_factory.mktemp("official")
    tokenizer = AutoTokenizer.from_pretrained(BERT.folder())
    config = BertConfig.from_pretrained(
        BERT.folder(), num_labels=1, hidden_size=48, intermediate_size=96, initializer_range=0.1
    )
    torch.manual_seed(0)
    for name in ("grammer", "fluency", "meaning", "qe"):
        BertForSequenceClassification(config).save_pretrained(root / name)
    tokenizer.save_pretrained(root / "qe")
    # A bare vocabulary would be read as uncased, and the other two folders have none at all.
    shutil.copy(BERT.folder() / "vocab.txt", root / "fluency")
    return root


@torch.inference_mode()
def plain_output(folder, *texts):
    encoded = AutoTokenizer.from_pretrained(BERT.folder())(
        *([text] for text in texts), truncation=True, max_length=128, return_tensors="pt"
    )
    return BertForSequenceClassification.from_pretrained(folder)(**encoded).logits.item()


def test_official_weights_equal_a_plain_pass(checkpoints):
    config = ScoringConfig(some_weights=str(checkpoints), impara_weights=str(checkpoints / "qe"))
    scorer = Scorer(["some", "impara"], config=config)
    hypotheses = [HYPOTHESES[0], "", HYPOTHESES[-1]]
    some, impara = scorer.score([SOURCE] * 3, hypotheses).values()
    for i, text in enumerate(hypotheses):
        g, f = (plain_output(checkpoints / name, text) for name in ("grammer", "fluency"))
        m = plain_output(checkpoints / "meaning", SOURCE, text)
        expected = (0.55 * (g - 1) + 0.43 * (f - 1) + 0.02 * (m - 1)) / 3
        assert some.per_line[i] == pytest.approx(expected, abs=1e-4)
        quality = 1 / (1 + math.exp(-plain_output(checkpoints / "qe", text)))
        assert impara.field("quality")[i] == pytest.approx(quality, abs=1e-4)
    assert (some.metric.label, impara.metric.label) == ("SOME", "IMPARA")
    assert some.metric.signature.startswith("some|weights:official|")
    assert f"|tokenizer:{BERT}|" in some.metric.signature


def test_missing_official_weights_are_explained(tmp_path):
    with pytest.raises(ModelUnavailableError, match="grammer holds no"):
        Scorer(["some"], config=ScoringConfig(some_weights=str(tmp_path)))
    with pytest.raises(ModelUnavailableError, match="neither a folder nor"):
        Scorer(["impara"], config=ScoringConfig(impara_weights=str(tmp_path / "absent")))
