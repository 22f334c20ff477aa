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
from leaderboard.service import OPERATOR, Details, edit_entry, remove_text
from leaderboard.worker.process import work_once
from tests.leaderboard.store.freeze import FOLDER
from tests.leaderboard.web.sites import HOSTILE_NAME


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
    made = {
        "hostile": site.new_entry("@Team <img>", name=HOSTILE_NAME),
        "candid": site.new_entry("Owls", name="Candid Łódź Т5 中 ễ x;=1+1"),
        "flagged": site.new_entry("Owls", "flagged", name="Doubtful"),
    }
    stated = Details(name="Candid Łódź Т5 中 ễ x;=1+1", used_benchmark=False, description="<img>")
    edit_entry(site.service, OPERATOR, made["candid"], stated)
    work_once(site.service)
    return made


@pytest.fixture(scope="module")
def rows(site, ids):
    return {row["name"]: row for row in site.api("GET", "/leaderboard").json()}


@pytest.fixture
def link(site, ids):
    return site.client.get("/snapshots/latest").url.path


def exported(site, link, **view):
    return list(
        csv.DictReader(io.StringIO(site.client.get(f"{link}/standings.csv", params=view).text))
    )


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
    as_json = site.client.get(f"{link}/standings.json", params=view | {"as_shown": True}).json()
    latex = site.client.get(f"{link}/standings.tex", params=view).text
    as_csv = exported(site, link, **view, as_shown=True)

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


def test_a_program_gets_the_csv_as_it_was_released(site, link, rows):
    [first, *_] = exported(site, link)
    row = rows[first["Name"]]
    scores = site.api("GET", f"/submissions/{row['id']}/scores.csv")

    released = ["Rank", "Would rank", "Interval low", "Interval high", "Name", "Team", "Status"]
    assert list(first)[:7] == released
    assert {"Relative ensemble rank", "Count-F1", "Used the benchmark", "Link"} < set(first)
    assert float(first["Absolute ensemble"]) == round(row["ensemble"]["absolute"], 2)
    assert float(first["ERRANT F0.5"]) == round(row["scores"]["errant"], 3)
    assert scores.content.startswith(b"line,")


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("as_shown", [False, True])
def test_no_cell_is_a_formula_whatever_the_separator(site, link, separator, as_shown):
    text = site.client.get(f"{link}/standings.csv", params={"as_shown": as_shown}).text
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
    by_answer = exported(site, link, show="submissions", sort="used_benchmark")
    assert [row["Used the benchmark"] for row in by_answer] == ["no", "not stated", "not stated"]


def test_users_text_stays_text(site, ids, link):
    pair = f"/comparison?first={ids['hostile']}&second={ids['candid']}"
    entries = [f"/entries/{ids[name]}" for name in ("hostile", "candid")]
    for path in ["/board", link, pair, *entries, f'{link}?search="><img>', "/entries/<img>"]:
        html = site.client.get(path).text
        assert "&lt;img" in html, path
        assert "img" not in Page(html).tags, path

    [row] = exported(site, link, search="onerror")
    assert (row["Name"], row["Team"]) == (f"'{HOSTILE_NAME}", "'@Team <img>")
    assert float(row["Absolute ensemble"]) < 0
    assert (
        r"\$\{7*7\} \{\{7*7\}\} 50\% {\textbackslash}b\_\#\&"
        in site.client.get(f"{link}/standings.tex").text
    )


def test_an_attacks_page_explains_it_and_counts_the_lines_that_earned_nothing(site, rows):
    row, attack = rows["Adversarial-AllMetrics"], explain("Adversarial-AllMetrics")
    html = site.client.get(f"/entries/{row['id']}").text
    text, count = Page(html).text, row["guarded"]["uncredited_lines"]
    [listing] = re.findall(r'href="([^"]*finding=uncredited)"', html)
    numbers = [cells[0] for cells in csv.reader(io.StringIO(site.client.get(listing).text))][1:]

    for part in (attack.method, attack.hypothesis, attack.fools, attack.guarded, attack.paper):
        assert part in text
    assert f"{count} of 200 lines" in text
    assert len(numbers) == count > 30
    assert ", ".join(numbers[:30]) in text
    assert "This is a demo" in text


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
    assert 0 < int(table["VERB:SVA"][0]) < int(table["All"][0])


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
