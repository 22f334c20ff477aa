"""The lasting pages and the exports."""

import csv
import io
import re
from html.parser import HTMLParser

import pytest

from leaderboard.service import EXCERPT_WORDS, OPERATOR, Details, edit_entry
from leaderboard.worker.process import work_once
from tests.leaderboard.web.sites import HOSTILE_NAME


class Page(HTMLParser):
    """A page's tags, the text of its diffs, and the cells of its table rows."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.rows, self._in_cell = set(), [], False
        self.diffs = re.findall(r'<span class="diff">(.*?)</span>', html, re.DOTALL)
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
        if self._in_cell:
            self.rows[-1][-1] += data


@pytest.fixture(scope="module")
def ids(site):
    made = {
        "hostile": site.new_entry("@Team <img>", name=HOSTILE_NAME),
        "candid": site.new_entry("Owls", name="Candid"),
        "flagged": site.new_entry("Owls", "flagged", name="Doubtful"),
    }
    stated = Details(name="Candid", used_benchmark=False, description="<img src=x>")
    edit_entry(site.service, OPERATOR, made["candid"], stated)
    work_once(site.service)
    return made


@pytest.fixture
def link(site, ids):
    return site.client.get("/snapshots/latest").url.path


def exported(site, link, **view):
    return list(
        csv.DictReader(io.StringIO(site.client.get(f"{link}/standings.csv", params=view).text))
    )


def test_the_index_page_holds_the_ranking_before_any_script_runs(site, ids):
    rows = Page(site.client.get("/").text).rows
    ranks = {row[2]: row[0] for row in rows if len(row) > 2}

    assert ranks["Simulated-Thorough baseline"] == "1"
    assert re.fullmatch(r"\(\d+\)", ranks["Doubtful by Owls"])
    assert re.fullmatch(r"\(\d+\)", ranks["Adversarial-SOME"])


def test_exports_equal_the_table_as_sorted_and_filtered(site, link):
    view = {"sort": "-scribendi", "search": "simulated", "columns": ["scribendi", "some"]}
    shown = Page(site.client.get(link, params=view).text).rows[1:]
    as_csv = exported(site, link, **view)
    as_json = site.client.get(f"{link}/standings.json", params=view).json()
    latex = site.client.get(f"{link}/standings.tex", params=view).text

    scribendi = [int(row["Scribendi"]) for row in as_csv]
    assert len(shown) == 5
    assert scribendi == sorted(scribendi)
    assert "IMPARA-refit" not in as_csv[0]
    for cells, text, values in zip(shown, as_csv, as_json["rows"], strict=True):
        assert text.items() >= {k: "" if v is None else str(v) for k, v in values.items()}.items()
        rank, _, low, high, name, *_ = values.values()
        some = f"{values['SOME-refit']:.3f}", values["SOME-refit rank"]
        count = values["Scribendi"], values["Scribendi rank"]
        assert cells == [
            str(rank),
            f"{low}–{high}",
            f"{name} baseline",
            "{} {}".format(*some),
            "{} {}".format(*count),
        ]
        assert (
            "{} & {}--{} & {} & ${}$ ({}) & ${}$ ({})".format(rank, low, high, name, *some, *count)
            in latex
        )
    assert as_json["snapshot"] == as_csv[0]["Snapshot"] == link.rpartition("/")[2]
    assert as_json["snapshot"] in latex
    assert Page(site.client.get(as_json["link"]).text).rows[1:] == shown


def test_a_filter_on_disclosures_leaves_out_those_who_said_nothing(site, link):
    assert [row["Name"] for row in exported(site, link, states="benchmark-unused")] == ["Candid"]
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
        r"\$\{7*7\} \{\{7*7\}\} 50\% \textbackslash{}b\_\#\&"
        in site.client.get(f"{link}/standings.tex").text
    )


def test_public_pages_quote_under_100_words_and_are_marked_as_a_demo(site, ids):
    pair = f"/comparison?first={ids['flagged']}&second={ids['candid']}"
    for path in (f"/entries/{ids['flagged']}", pair):
        html = site.client.get(path).text
        assert 0 < len(" ".join(Page(html).diffs).split()) < EXCERPT_WORDS
        assert "This is a demo" in html


def test_a_snapshots_link_shows_the_same_table_after_the_board_has_changed(site, link):
    before = Page(site.client.get(link).text).rows
    site.new_entry("Latecomers", name="Late")

    assert Page(site.client.get(link).text).rows == before
    assert "past standings" in site.client.get(link).text
    assert "Late" in site.client.get("/snapshots/latest").text


@pytest.mark.parametrize(
    "path", ["/entries/none", "/snapshots/none", "/comparison?first=a&second=b"]
)
def test_an_unknown_id_gets_a_page_that_says_so(site, path):
    response = site.client.get(path)

    assert response.status_code == 404
    assert "has the id" in response.text


def test_an_entrys_page_breaks_errant_down_by_type(new_site):
    site = new_site(metrics="scribendi,errant,count_f1")
    row = site.api("GET", "/leaderboard").json()[0]
    table = {
        cells[0]: cells[1:] for cells in Page(site.client.get(f"/entries/{row['id']}").text).rows
    }

    assert table["All"][-1] == f"{row['scores']['errant']:.3f}"
    assert 0 < int(table["VERB:SVA"][0]) < int(table["All"][0])
