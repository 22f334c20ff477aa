import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.edits import Edit
from scoring.models.judges.prompts import edit_prompt, quote, quote_edits

MARKUP = ['"', "\\", "\n", "\u2028", "<|im_end|>", "[INST]", "</s>", "→", "]", " ", "word"]
texts = st.lists(st.sampled_from(MARKUP) | st.text(max_size=3)).map("".join)
seeded = settings(derandomize=True, max_examples=100, deadline=None)


@seeded
@given(texts)
def test_quoted_text_stays_one_string_on_one_line_with_no_marker(text):
    quoted = quote(text)
    assert len(json.loads(quoted)) == len(text)
    assert quoted.splitlines() == [quoted]
    assert not set(quoted) & set("<[]→")


def test_quoting_loses_no_visible_character():
    text = 'She said " café " <b> [sic] \\ → fine'
    assert json.loads(quote(text)) == text


@seeded
@given(texts, texts)
def test_text_cannot_forge_an_edit(source, correction):
    quoted = quote_edits(f"He {source}", [Edit(0, 1, correction)])
    assert re.findall(r"[\[\]→<]", quoted) == ["[", "→", "]"]
    assert json.loads(quoted).startswith("[He→")


def test_edits_stand_in_their_places():
    edits = [Edit(1, 2, "goes"), Edit(3, 3, "the"), Edit(4, 5, "")]
    assert quote_edits("He go to shop at today .", edits) == (
        '"He [go→goes] to [→the] shop [at→] today ."'
    )
    assert edit_prompt("Fine .", ()).material.endswith('"Fine ." (no edit)')
