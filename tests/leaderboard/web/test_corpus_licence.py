"""Collects all that a stranger and a team of placeholders can get, and looks for the corpus in it.

Routes and those of the tabs are found by asking the app, so a new one is covered unasked.
"""

import html
import json
import re
from collections import defaultdict
from itertools import permutations, product

import pytest

from leaderboard.service.access import OPERATOR
from leaderboard.service.actions import decide
from leaderboard.service.licence import EXCERPT_WORDS, public_sample
from leaderboard.service.lines import UNCREDITED
from leaderboard.service.quotations import words_of
from leaderboard.service.rows import all_rows, current_standings, get_row
from leaderboard.web import pages
from leaderboard.web.tabs import tab_routes
from leaderboard.web.views.exports import EXPORTS
from leaderboard.worker.process import work_once
from scoring.ranking.explanation import KINDS, SPLIT
from tests.leaderboard.boards import as_file

pytestmark = pytest.mark.slow

RUN_WORDS = 5
ON_PURPOSE = "/downloads/{name}"  # Only what the description allows, as the demo's does.


def runs_in(text):
    words = words_of(text)
    return {tuple(words[i : i + RUN_WORDS]) for i in range(len(words) - RUN_WORDS + 1)}


def readings(body):
    """An answer as plain text. A diff is read both as its source and as its hypothesis."""
    text = re.sub(r"\\u[0-9a-f]{4}|\\[n\"]", lambda escape: json.loads(f'"{escape[0]}"'), body)
    for tag in ("ins", "del"):
        yield html.unescape(re.sub(rf"<{tag}\b.*?</{tag}>|<[^>]*>", " ", text))


def lines_quoted(benchmark, bodies):
    """The lines, counted from 0, of which the answers hold a run that the sample lacks."""
    # Most of the answers is numbers, and the text between them repeats.
    texts = (text for body in set(bodies) for text in readings(body))
    pieces = {piece for text in texts for piece in re.findall(r"\D{12,}", text)}
    found = {run for piece in pieces for run in runs_in(piece)}
    versions = list(zip(benchmark.source, *benchmark.references, strict=True))
    for index in public_sample(benchmark):
        for text in (*versions[index], *(x.lines[index] for x in benchmark.published)):
            found -= runs_in(text)
    return {i for i, texts in enumerate(versions) if any(runs_in(text) & found for text in texts)}


def from_routes(site, key, ids, own_id):
    described = site.client.get("/api/openapi.json").json()["paths"]
    paths = [path for path, methods in described.items() if "get" in methods]
    paths += ["/", "/config", *(x.path for x in pages.router.routes if x.path != ON_PURPOSE)]
    rules = {x.rule for row in all_rows(site.service) if row.id == own_id for x in row.findings}
    listings = (*rules, UNCREDITED, *KINDS, *SPLIT)
    views = [{"limit": 500}, {"offset": 20}, *({"finding": x} for x in listings)]
    snapshot_id = current_standings(site.service).id
    pairs = [{"first": own_id, "second": other, "limit": 500} for other in ids]
    pairs += [{"first": other, "second": "do-nothing", "limit": 500} for other in ids]
    for path in paths:
        urls = {
            path.format(entry_id=entry_id, snapshot_id=snapshot_id, extension=extension)
            for entry_id, extension in product(ids, EXPORTS)
        }
        for url in urls:
            is_own_text = "/lines" in url and own_id in url
            for query in pairs if "comparison" in url else views if is_own_text else views[:1]:
                headers = {"Authorization": f"Bearer {key}"} if key else {}
                yield site.client.get(url, params=query, headers=headers).text


def from_tabs(site, key, own_id, other_id):
    """Each route is given every choice that an address can hold, with each entry in each place."""
    for path in tab_routes(site.service).openapi()["paths"]:
        for one, other in permutations([own_id, other_id]):
            ids = dict.fromkeys(("entry", "review", "first", "sent"), one) | {"second": other}
            yield site.tab(path[1:].format(entry_id=one, name=""), key, lines_page=2, **ids).text


def from_refusals(site, key, placeholders):
    for lines in (placeholders[:-1], placeholders[:30], [*placeholders, "One more ."]):
        yield site.api("POST", "/checks", key, files={"file": ("a.txt", as_file(lines))}).text
        yield site.post_entry(lines, key, name="Short", team="Placeholders").text
        yield site.event("submit_check", key, site.upload(as_file(lines)), "")


def fill(site):
    """Enters a placeholder, and a real output whose team and maintainer both quote the corpus."""
    benchmark = site.service.benchmark
    # One sentence on every line. Its scores are shipped, so no model runs.
    [placeholders] = [x.lines for x in benchmark.attacks if x.name == "Adversarial-SOME"]
    sent = site.post_entry(placeholders, name="Placeholder", team="Placeholders").json()
    quotation = " ".join(benchmark.source[-8:])
    real = site.post_entry(benchmark.source, name="Real", team="Owls", description=quotation).json()
    work_once(site.service)
    action = "reject" if get_row(site.service, real["id"]).status == "flagged" else "flag"
    decide(site.service, OPERATOR, real["id"], action, quotation)
    site.api(
        "POST", f"/submissions/{real['id']}/replies", real["team_key"], json={"text": quotation}
    )
    work_once(site.service)
    return placeholders, sent, real


def changed_words(bodies):
    """By line number, all the source's words that the answers give as changes."""
    words = defaultdict(set)
    for body in bodies:
        if body.startswith("{") and '"changes"' in body:
            answer = json.loads(body)
            for line in answer.get("excerpt", answer)["lines"]:
                edits = (change for changes in line["changes"] for change in changes)
                words[line["number"]].update(w for x in edits for w in x["deleted"].split())
    return words


def test_nobody_gets_corpus_text_that_they_did_not_bring(site):
    benchmark = site.service.benchmark
    placeholders, sent, real = fill(site)
    baseline = next(row.id for row in all_rows(site.service) if row.kind == "baseline")
    ids = {baseline, "do-nothing", sent["id"], real["id"], "adversarial-impara", "adversarial-llm"}

    bodies = [json.dumps(sent)]
    for key in ("", sent["team_key"]):
        bodies += from_routes(site, key, ids, sent["id"])
        bodies += from_tabs(site, key, sent["id"], baseline)
        bodies += from_refusals(site, key, placeholders)

    assert lines_quoted(benchmark, bodies) == set()
    assert any(body.count(placeholders[0]) >= len(placeholders) for body in bodies)
    assert site.api("GET", "/team", sent["team_key"]).is_success
    sample = [benchmark.source[i] for i in public_sample(benchmark)]
    assert all(any(line in body for body in bodies) for line in sample)
    assert sum(len(line.split()) for line in sample) < EXCERPT_WORDS
    changed = changed_words(bodies)
    assert any(changed.values())
    assert not any(words >= set(benchmark.source[n - 1].split()) for n, words in changed.items())

    # The same search does find the corpus in what the team that brought it is shown.
    theirs = from_tabs(site, real["team_key"], real["id"], baseline)
    assert len(lines_quoted(benchmark, theirs)) > len(benchmark.source) * 0.9
