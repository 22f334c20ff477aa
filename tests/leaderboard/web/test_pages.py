"""The lasting pages and the exports."""

import csv
import io
import json
import lzma
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from html.parser import HTMLParser

import pytest

from attacks.explanations import explain
from leaderboard.publishing.publisher import publish
from leaderboard.service.access import OPERATOR
from leaderboard.service.actions import remove_text, withdraw
from leaderboard.service.ranking import update_standings
from leaderboard.service.rows import current_standings
from leaderboard.web.views.error_types import MEANINGS
from leaderboard.worker.process import work_once
from scoring import Scorer
from scoring.counts import ERROR_TYPES, OPERATIONS
from scoring.studies.errorbench.report import SHIPPED, read_reports
from tests.leaderboard.boards import honest_lines
from tests.leaderboard.store.freeze import FOLDER
from tests.leaderboard.web.sites import HOSTILE_NAME

pytestmark = pytest.mark.slow


class Page(HTMLParser):
    """A page's tags and text, and the cells of its table rows."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.rows, self._in_cell = set(), [], False
        self.text = ""
        self.feed(html)
        self.rows = [[" ".join(cell.split()) for cell in row] for row in self.rows]

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag):
        self._in_cell &= tag not in ("td", "th")

    def handle_data(self, data):
        self.text += data
        if self._in_cell:
            self.rows[-1][-1] += data


@pytest.fixture(scope="module")
def site(new_site):
    return new_site(metrics="some,scribendi,impara,errant,count_f1")


@pytest.fixture(scope="module")
def ids(site):
    stated = {"name": "Candid Łódź Т5 中 ễ x;=1+1", "used_benchmark": False, "description": "<img>"}
    return {
        "candid": site.post_entry(honest_lines(1), team="Owls", **stated).json()["id"],
        "hostile": site.new_entry("@Team <img>", name=HOSTILE_NAME),
        "flagged": site.new_entry("Owls", "flagged", name="Doubtful"),
    }


@pytest.fixture(scope="module")
def rows(site, ids):
    return {row["name"]: row for row in site.api("GET", "/leaderboard").json()}


@pytest.fixture
def link(site, ids):
    return site.client.get("/snapshots/latest").url.path


def exported(site, link, **view):
    content = site.client.get(f"{link}/standings.csv", params=view).content
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_the_index_page_holds_the_view_in_its_address_before_any_script_runs(site, ids):
    ranks = {row[1]: row[0] for row in Page(site.client.get("/").text).rows}
    found = Page(site.client.get("/?search=lodz&columns=some&columns=errant").text).rows

    assert ranks["Simulated-Thorough baseline"] == "1"
    assert re.fullmatch(r"\(\d+\)", ranks["Adversarial-SOME"])
    assert [len(cells) for cells in found] == [4, 4]
    assert found[1][1].startswith("Candid Łódź")


def test_exports_equal_the_table_as_sorted_and_filtered(site, link):
    view = {"sort": "-some", "search": "adversarial", "columns": ["guarded", "some", "errant"]}
    shown = Page(site.client.get(link, params=view).text).rows[1:]
    as_json = site.client.get(f"{link}/standings.json", params=view).json()
    latex = site.client.get(f"{link}/standings.tex", params=view).text
    as_csv = exported(site, link, **view)

    some = [float(row["SOME-refit"]) for row in as_csv]
    assert len(shown) > 4
    assert some == sorted(some)
    assert "Scribendi" not in as_csv[0]
    for cells, text, values in zip(shown, as_csv, as_json["rows"], strict=True):
        score, low, high = (f"{values[f'Guarded score{end}']:.3f}" for end in ("", " low", " high"))
        rank, name, some = f"({values['Would rank']})", values["Name"], values["SOME-refit"]
        errant = f"{100 * values['ERRANT F0.5']:.1f}"
        assert cells == [rank, name, f"{score} [{low}, {high}]", f"{some:.3f}", errant]
        assert (text["Name"], float(text["SOME-refit"]), text["ERRANT F0.5"]) == (
            name,
            some,
            errant,
        )
        assert f"{rank} & {name} & ${score}$ {{\\scriptsize$[{low}, {high}]$}} & " in latex
    assert as_json["snapshot"] == as_csv[0]["Snapshot"] == link.rpartition("/")[2]
    assert Page(site.client.get(as_json["link"]).text).rows[1:] == shown


@pytest.mark.parametrize("separator", ",;\t")
def test_no_cell_is_a_formula_whatever_the_separator(site, link, separator):
    text = site.client.get(f"{link}/standings.csv").text
    cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]

    assert text.count("=1+1") == 2
    assert [cell for cell in cells if cell.startswith(("=", "@"))] == []


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs texlive-latex-recommended")
@pytest.mark.parametrize("columns", [[], ["guarded", "errant"]], ids=["page", "column"])
def test_the_latex_fits_with_its_link_and_signatures(site, link, rows, tmp_path, columns):
    latex = site.client.get(f"{link}/standings.tex", params={"columns": columns}).text
    preamble = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}"
    document = rf"{preamble}\usepackage[T1]{{fontenc}}\begin{{document}}x {latex}\end{{document}}"
    (tmp_path / "paper.tex").write_text(document)
    command = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "paper.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")

    assert run.returncode == 0, run.stdout
    assert "Overfull" not in run.stdout
    text, row = latex.replace(r"\gecbreak{}", "").replace("\\_", "_"), rows["Do nothing"]
    for needed in (link, row["guarded"]["signature"], row["signatures"]["errant"]):
        assert needed in text


def test_a_filter_on_disclosures_leaves_out_those_who_said_nothing(site, link):
    assert [row["Team"] for row in exported(site, link, states="benchmark-unused")] == ["Owls"]
    by_answer = exported(site, link, show="submissions", sort="used_benchmark", columns="all")
    assert [row["Used the benchmark"] for row in by_answer] == ["no", "not stated", "not stated"]


def test_users_text_stays_text(site, ids, link):
    pair = f"/comparison?first={ids['hostile']}&second={ids['candid']}"
    entries = [f"/entries/{ids[name]}" for name in ("hostile", "candid")]
    for path in ["/board", link, pair, *entries, f'{link}?search="><img>', "/entries/<img>"]:
        html = site.client.get(path).text
        assert "&lt;img" in html, path
        assert "img" not in Page(html).tags, path

    [row] = exported(site, link, search="onerror", columns="all")
    assert (row["Name"], row["Team"]) == (f"'{HOSTILE_NAME}", "'@Team <img>")
    assert float(row["Absolute ensemble"]) < 0
    assert (
        r"\$\{7*7\} \{\{7*7\}\} 50\% {\textbackslash}b\_\#\&"
        in site.client.get(f"{link}/standings.tex").text
    )


def test_an_attacks_page_explains_it_and_counts_the_lines_that_earned_nothing(site, rows):
    row, attack = rows["Adversarial-AllMetrics"], explain("Adversarial-AllMetrics")
    html = site.client.get(f"/entries/{row['id']}").text
    text, count = (
        Page(html).text,
        site.api("GET", f"/submissions/{row['id']}/credit").json()["lines"]["meaning"],
    )
    [listing] = re.findall(r'href="([^"]*finding=meaning)"', html)
    numbers = [cells[0] for cells in csv.reader(io.StringIO(site.client.get(listing).text))][1:]

    for part in (attack.method, attack.hypothesis, attack.fools, attack.guarded, attack.paper):
        assert part in text
    assert f"{count} lines" in text
    assert len(numbers) == count > 30
    assert f"+{row['guarded']['split']['earned']:.3f}" in text
    assert "This is a demo" in text
    assert "An attack is never ranked" in text
    assert not re.search(r"\d(st|nd|rd|th)\b|Would rank", text)
    assert {x[2] for x in Page(html).rows if x[0].startswith(("Guarded", "Scribendi"))} == {""}


def test_a_finding_counts_its_lines_and_links_to_the_attack_that_it_names(site, rows):
    html = site.client.get(f"/entries/{rows['Doubtful']['id']}").text
    findings = rows["Doubtful"]["findings"]
    named = {rows[x["nearest_attack"]]["id"] for x in findings if x["nearest_attack"]}

    assert named
    assert set(re.findall(r'The nearest attack: <a href="/entries/([^"]+)"', html)) == named
    assert f"The first 10 of {max(x['line_count'] for x in findings)} lines" in html


def test_an_entrys_page_breaks_errant_down_by_type(site, rows):
    row = rows["Simulated-Thorough"]
    table = {x[0]: x[1:] for x in Page(site.client.get(f"/entries/{row['id']}").text).rows}

    assert table["All"][-1] == f"{100 * row['scores']['errant']:.1f}"
    assert 0 < int(table["VERB:SVA subject-verb agreement"][0]) < int(table["All"][0])
    assert MEANINGS.keys() >= {*OPERATIONS, *ERROR_TYPES}


@pytest.mark.parametrize("path", ["/api/v1/leaderboard/", "/snapshots/latest/", "/healthz/"])
def test_a_trailing_slash_is_ignored(site, path):
    assert site.client.get(path).status_code == site.client.get(path[:-1]).status_code != 404


def test_the_board_is_compressed_and_sent_again_only_when_it_has_changed(site, ids):
    first = site.client.get("/board")
    known = {"If-None-Match": first.headers["ETag"]}

    assert int(first.headers["Content-Length"]) < len(first.content) / 4
    assert site.client.get("/board", headers=known).status_code == 304
    assert site.client.get("/board?sort=name", headers=known).status_code == 200


def test_removed_text_leaves_the_pages_that_were_kept(site):
    entry_id = site.new_entry("Louts", name="Unprintable")
    paths = ["/board", site.client.get("/snapshots/latest").url.path, "/api/v1/leaderboard"]
    before = [site.client.get(path) for path in paths]
    remove_text(site.service, OPERATOR, entry_id, ["name"], "It is abusive.")

    for path, old in zip(paths, before, strict=True):
        new = site.client.get(path, headers={"If-None-Match": old.headers.get("ETag", "")})
        assert "Unprintable" in old.text
        assert new.status_code == 200
        assert "Unprintable" not in new.text


def test_a_snapshots_link_shows_the_same_table_after_the_board_has_changed(site, link):
    before = Page(site.client.get(link).text).rows
    site.new_entry("Latecomers", name="Late")

    assert Page(site.client.get(link).text).rows == before
    assert "past standings" in site.client.get(link).text
    [_, found] = Page(site.client.get("/snapshots/latest?search=latecomers").text).rows
    assert found[1].startswith("Late by")


@pytest.mark.parametrize("file", ["standings.csv", "standings.json", "citation.bib"])
def test_the_latest_snapshots_files_name_its_lasting_link(site, link, file):
    assert link in site.client.get(f"/snapshots/latest/{file}").text


def test_an_older_snapshot_is_whole_after_an_entry_in_it_was_withdrawn(site):
    entry_id = site.new_entry("Leavers", name="Departed")
    link = site.client.get("/snapshots/latest").url.path
    files = [f"{link}/standings.{x}" for x in ("csv", "json", "tex")] + [f"/api/v1{link}"]
    table, before = Page(site.client.get(link).text).rows, [site.client.get(x).text for x in files]
    withdraw(site.service, OPERATOR, entry_id)
    work_once(site.service)
    old = site.client.get(link).text

    assert "Departed" not in site.client.get("/snapshots/latest").text
    assert Page(old).rows == table
    assert [site.client.get(path).text for path in files] == before
    assert all("Departed" in text for text in before)
    assert f'href="/entries/{entry_id}"' in old
    assert "Withdrawn on" in Page(site.client.get(f"/entries/{entry_id}").text).text


@pytest.mark.skipif(not shutil.which("bibtex"), reason="needs texlive-latex-recommended")
def test_a_paper_can_cite_the_board_and_a_snapshot(site, link, tmp_path):
    [path] = re.findall(r'href="([^"]+)" download>BibTeX', site.client.get(link).text)
    (tmp_path / "board.bib").write_bytes(site.client.get(path).content)
    keys = f"gec-leaderboard,gec-leaderboard-{link.rpartition('/')[2]},goto-etal-2025-reliability"
    (tmp_path / "paper.aux").write_text(
        f"\\citation{{{keys}}}\n\\bibstyle{{plainnat}}\n\\bibdata{{board}}\n"
    )
    run = subprocess.run(["bibtex", "paper"], cwd=tmp_path, capture_output=True, text=True)
    cited = (tmp_path / "paper.bbl").read_text()

    assert run.returncode == 0, run.stdout
    assert cited.count(r"\bibitem") == 3
    assert f"{site.client.base_url}{link}" in cited
    assert "@misc{gec-leaderboard," in site.client.get("/citation.bib").text


def test_nothing_links_to_a_snapshot_that_a_restart_could_lose(new_site, hub):
    site = new_site(state_repo="owls/state", **hub.settings)
    withdraw(site.service, OPERATOR, site.new_entry("Owls"))
    update_standings(site.service)
    link = f"/snapshots/{current_standings(site.service).id}"

    def offers():
        pages = [site.client.get(x) for x in ("/", "/snapshots/latest", "/entries/do-nothing")]
        assert all("Do nothing" in page.text for page in pages)
        citation = site.client.get(f"{link}/citation.bib")
        return [link in page.text for page in (*pages, citation)] + [pages[1].url.path == link]

    assert offers() == [False] * 5
    publish(site.service)
    assert offers() == [True] * 5


def test_an_entry_scored_on_retokenised_lines_says_so_in_its_signatures(site):
    lines = [re.sub(r" (?=[.,?!])", "", line) for line in honest_lines(2)]
    entry_id = site.post_entry(lines, name="Prose", team="Writers").json()["id"]
    work_once(site.service)
    html = site.client.get(f"/entries/{entry_id}").text
    signatures = re.findall(r"<li><code>(.*?)</code>", html)

    assert len(signatures) == 7
    assert all(signature.endswith("|tok:retokenised") for signature in signatures)
    assert "re-tokenised before scoring" in html


def test_a_finding_that_shows_no_source_says_why(site, demo):
    [unrelated] = [x.lines for x in demo.attacks if x.name == "Adversarial-SOME"]
    sent = site.post_entry(unrelated, name="Unrelated", team="Parrots").json()
    work_once(site.service)
    findings = site.tab("entries", sent["team_key"]).text.split('<div class="finding ')[1:]
    with_lines = [html.partition("</div>\n<")[0] for html in findings if 'class="lines"' in html]

    assert with_lines
    assert all("source withheld" in html and "licence" in html for html in with_lines)
    assert "not the lines or their source" in site.client.get(f"/entries/{sent['id']}").text


def test_about_says_why_the_papers_table_differs_from_the_board(site):
    before, _, table = site.tab("about").text.partition("<summary>Table 1 of Goto")

    assert "2161" in table
    assert "exactly as its authors published it" in before


def test_a_trial_of_errorbench_shows_beside_the_shipped_run(site):
    (shipped,) = read_reports(SHIPPED)
    judge = Scorer([]).models.judges[0]
    trial = {"judge": judge.name, "signature": judge.signature, "passages": 1}
    shipped.model_copy(update=trial).write(site.service.settings.home / "errorbench" / "trial")

    runs = re.findall(r"ErrorBench: \S+-(\d+M).*, (\d+) passage", site.tab("about").text)

    assert runs == [("135M", "1"), ("360M", "150")]


@pytest.mark.parametrize(
    "path", ["/entries/none", "/snapshots/none", "/comparison?first=a&second=b"]
)
def test_an_unknown_id_gets_a_page_that_says_so(site, path):
    response = site.client.get(path)

    assert response.status_code == 404
    assert "has the id" in response.text


def test_a_store_from_the_last_release_shows_before_it_is_scored_again(new_site, tmp_path):
    frozen = json.loads(lzma.decompress((FOLDER / "0001.json.xz").read_bytes()))
    with closing(sqlite3.connect(tmp_path / "old.sqlite")) as connection:
        connection.executescript(frozen["sql"])
    old = new_site(with_standings=False, database_url=f"sqlite:///{tmp_path}/old.sqlite")
    rows = old.api("GET", "/leaderboard").json()
    link, top = f"/snapshots/{rows[0]['snapshot']}", rows[0]
    headings, first, *_ = Page(old.client.get(link).text).rows
    pair = f"/comparison?first={top['id']}&second={rows[1]['id']}"

    assert headings[2].startswith("Absolute ensemble")
    interval = "{}–{}".format(*top["places"]["interval"])
    assert [first[0], *first[2:4]] == ["1", f"{top['ensemble']['absolute']:.2f}", interval]
    files = [f"{link}/standings.{extension}" for extension in ("csv", "json", "tex")]
    for path in ["/", pair, *files]:
        assert top["name"] in old.client.get(path).text, path
    for row in rows:
        assert row["name"] in old.client.get(f"/entries/{row['id']}").text
