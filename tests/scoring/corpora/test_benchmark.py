import pytest

from scoring.corpora.benchmark import load_benchmark
from scoring.corpora.download import Corpora
from scoring.errors import InputError

FILES = {
    "source.txt": "She go home .\nIt rain .\n",
    "ref0.txt": "She goes home .\nIt rains .\n",
    "ref1.txt": "She went home .\nIt rain .\n",
    "short.txt": "She goes home .\n",
    "gold.m2": "S She go home .\nA 1 2|||R:VERB|||goes|||REQUIRED|||-NONE-|||0\n\nS It rain .\n",
    "other.m2": "S She go home .\n\nS It snow .\n",
}
PLAIN = 'source = "source.txt"\nreferences = ["ref0.txt", "ref1.txt"]\n'


@pytest.fixture
def describe(tmp_path):
    def load(description, folder="mine", **changed):
        (tmp_path / folder).mkdir(exist_ok=True)
        for name, text in (FILES | {"benchmark.toml": description}).items():
            content = changed.get(name.partition(".")[0], text.encode())
            (tmp_path / folder / name).write_bytes(content)
        return load_benchmark(str(tmp_path / folder), Corpora(tmp_path))

    return load


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "lines", "references", "honest", "families"),
    [("bea-dev", 4384, 1, 7, 1), ("conll14", 1312, 2, 6, 4)],
)
def test_the_real_benchmarks_are_whole(corpora, name, lines, references, honest, families):
    benchmark = load_benchmark(name, corpora)
    benchmark.check()
    assert (len(benchmark.source), len(benchmark.references)) == (lines, references)
    assert list(map(len, [benchmark.published, benchmark.attacks])) == [10, 4]
    assert len(benchmark.honest) == honest
    assert sum(system.is_combination for system in benchmark.published) == 3
    assert len({x.family for x in [*benchmark.published, *benchmark.honest]} - {""}) == families


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "lines", "annotators", "metric"),
    [
        ("conll14-10", 1312, 10, "m2"),
        ("jfleg-dev", 754, 4, "gleu"),
        ("jfleg-test", 747, 4, "gleu"),
        ("cweb-g", 3981, 2, "errant"),
        ("cweb-s", 2864, 2, "errant"),
    ],
)
def test_a_named_test_set_is_only_a_description(corpora, name, lines, annotators, metric):
    test_set = load_benchmark(name, corpora)
    test_set.check()
    assert (len(test_set.source), test_set.shown_metric) == (lines, metric)
    assert {len(sentence.annotators) for sentence in test_set.gold} == {annotators}
    assert not test_set.published
    assert ("IMPARA-refit" in test_set.caveats) == name.startswith("jfleg")


@pytest.mark.slow
def test_bea_dev_has_its_four_subsets_and_no_quotable_line_of_locness(bea_dev):
    sizes = {name: len(lines) for name, lines in bea_dev.subsets.items()}
    assert sizes == {"A": 1037, "B": 1290, "C": 1069, "N": 988}
    assert [line for lines in bea_dev.subsets.values() for line in lines] == list(range(4384))
    assert sum(sentence.is_error_free for sentence in bea_dev.gold) == 1528
    assert bea_dev.quotable == range(bea_dev.subsets["N"].start)


def test_a_folder_with_plain_references(describe):
    outputs = '[baselines]\nOne = "ref0.txt"\n"v1.2" = {file = "ref1.txt", family = "f"}\n'
    benchmark = describe(f"{PLAIN}[subsets]\nlast = [2, 2]\n{outputs}")
    assert (benchmark.name, benchmark.subsets) == ("mine", {"last": range(1, 2)})
    assert [line for line, _ in benchmark.references] == ["She goes home .", "She went home ."]
    assert [(x.name, x.family) for x in benchmark.published] == [("One", ""), ("v1.2", "f")]
    assert not benchmark.quotable


def test_a_missing_reference_is_noted_and_another_stands_in(describe):
    benchmark = describe(PLAIN, ref0=b"She goes home .\n\n")
    note = "The gold of mine: Reference 1 counts as missing where it is empty: line 2."
    assert benchmark.notes == [note]
    assert benchmark.reference == ("She goes home .", "It rain .")


def test_a_folder_may_share_its_name_with_a_test_set_that_ships_nothing(describe):
    assert describe(PLAIN, folder="jfleg-test").source == ("She go home .", "It rain .")


def test_an_m2_gives_the_source_too(describe):
    assert describe('gold = "gold.m2"').source == ("She go home .", "It rain .")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_saved_on_windows_read_like_clean_ones(describe, encoding):
    saved = "She go to the café .\r\nIt rain .".encode(encoding)
    assert describe(PLAIN, source=saved).source == ("She go to the café .", "It rain .")


def test_an_edit_to_the_folder_is_noticed(describe):
    before = describe(PLAIN)
    new_reference = describe(PLAIN, ref1=FILES["ref0.txt"].encode())
    new_source = describe(PLAIN, source=FILES["ref0.txt"].encode())
    assert before.fingerprint == describe(PLAIN).fingerprint != new_reference.fingerprint
    assert before.source_digest == new_reference.source_digest != new_source.source_digest


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ("source = ", "not valid TOML"),
        ('source = "source.txt"', "either `gold`"),
        ('references = ["ref0.txt"]', "need a `source`"),
        ('gold = "absent.m2"', "absent.m2 can't be read"),
        ('gold = "source.txt"', "source.txt: M2 line 1"),
        ('source = "source.txt"\ngold = "other.m2"', "sentence 2 of other.m2"),
        ('gold = "other.m2"', "holds no corrections"),
        ('source = "source.txt"\nreferences = ["source.txt"]', "holds no corrections"),
        (f'{PLAIN}titel = "x"', "`titel` is not a known key"),
        (f'{PLAIN}name = "../up"', "can't be a name"),
        (f'{PLAIN}name = "conll14"', "name of a built-in"),
        (f'{PLAIN}source_url = "javascript:x"', "begins with https"),
        (f"{PLAIN}[subsets]\nA = [0, 1]", "`subsets.A`: give the first and the last"),
        (f"{PLAIN}[subsets]\nA = [1, 3]", "ends at line 3, but the source has 2"),
        (f'{PLAIN}[baselines]\nOne = "short.txt"', "short.txt has 1 sentences"),
        (f'{PLAIN}[baselines]\nOne = "pinned:nothing"', "no 'nothing'"),
        (f'{PLAIN}[baselines]\ngpt-4.1 = "ref0.txt"', "needs quotes"),
        (f'{PLAIN}[baselines]\nT-5 = "ref0.txt"\n[honest]\nt_5 = "ref1.txt"', "unlike names"),
    ],
)
def test_a_bad_description_is_refused_with_the_cause(describe, description, cause):
    with pytest.raises(InputError, match=cause):
        describe(description)


def test_an_unknown_benchmark_is_refused_with_the_choices(tmp_path):
    with pytest.raises(InputError, match=r"conll14, conll14-10, .* jfleg-test or a folder"):
        load_benchmark("conll", Corpora(tmp_path))
