import hashlib
import shutil
from pathlib import Path

import pytest

from leaderboard.operations.sealing import lacks, read_sealed
from scoring.corpora.benchmark import BUILTIN, load_benchmark
from scoring.corpora.download import Corpora
from scoring.errors import InputError
from tests.leaderboard.boards import as_file, run
from tests.leaderboard.rounds import FUTURE, new_round, set_key


def load(folder):
    return load_benchmark(str(folder), Corpora(Path()))


@pytest.fixture
def served(tmp_path):
    return new_round(tmp_path / "round")


def test_the_two_folders_make_up_the_whole_and_the_served_one_has_no_final_answer(served, demo):
    practice, final = load(served), load(served.with_name("sealed"))

    assert practice.whole_source == (*practice.source, *final.source) == demo.source
    assert [*practice.gold, *final.gold] == demo.gold
    for group in ("published", "attacks", "honest"):
        parts = (getattr(x, group) for x in (practice, final, demo))
        for first, rest, whole in zip(*parts, strict=True):
            assert first.lines + rest.lines == whole.lines
            assert (first.name, first.is_combination) == (whole.name, whole.is_combination)
    on_server = {line for file in served.iterdir() for line in file.read_text().splitlines()}
    assert on_server & set(final.reference) <= set(final.source)
    sums = served.with_name("sealed").joinpath("SHA256SUMS").read_bytes()
    assert practice.round.sealed_sha256 == hashlib.sha256(sums).hexdigest()


def test_plain_references_and_subsets_are_split_too(tmp_path, demo):
    (whole := tmp_path / "essays").mkdir()
    (whole / "source.txt").write_bytes(as_file(demo.source))
    (whole / "ref.txt").write_bytes(as_file(demo.reference).replace(b"\n", b"\r\n"))
    (whole / "benchmark.toml").write_text(
        'source = "source.txt"\nreferences = ["ref.txt"]\n'
        "[subsets]\nearly = [1, 50]\nmiddle = [51, 150]\nlate = [151, 200]"
    )
    practice = load(served := new_round(tmp_path, whole))
    final = practice.final(read_sealed(served.with_name("sealed"), practice)[0])

    assert practice.reference + final.reference == demo.reference
    assert practice.subsets == {"early": range(50), "middle": range(50, 100)}
    assert final.subsets == {"middle": range(50), "late": range(50, 100)}
    assert [x.split(".")[0] for x in lacks(practice)] == [
        "The site can't say where the source is",
        "The guarded score needs a baseline that improves on the source, so the absolute "
        "ensemble, a mean of ranks that is easy to game, would rank",
        "With no baseline, no entry is screened",
    ]


@pytest.mark.parametrize(
    ("key", "value", "fault"),
    [
        ("closes", "2027-03-01T23:59:00", "`round.closes`: give a date, a time and its time zone"),
        ("closes", "2027-03-01", "`round.closes`"),
        ("practice", "200", "`round.practice` is 200, which leaves none"),
        ("practice", "0", "`round.practice`"),
        ("practice", "101", "has 100 sentences, but `round.practice` is 101"),
        ("sealed_sha256", '"abc"', "`round.sealed_sha256`"),
        ("headline", '"some"', "`headline`"),
    ],
)
def test_a_bad_description_is_refused_with_its_key(served, key, value, fault):
    set_key(served, key, value)
    with pytest.raises(InputError, match=fault):
        load(served)


@pytest.mark.parametrize(
    ("closes", "practice", "fault"),
    [("2027-03-01 23:59", 100, "`round.closes`"), (FUTURE, 200, "`round.practice`")],
)
def test_a_round_that_is_refused_writes_nothing(clean_environment, closes, practice, fault):
    done = run("round", "new", "demo", "--closes", closes, "--practice", practice, "--out", "out")
    assert (done.status, fault in done.stderr, Path("out").exists()) == (2, True, False)


def test_a_round_overwrites_none_and_is_not_split_again(served):
    with pytest.raises(InputError, match="exists already"):
        new_round(served.parent)
    with pytest.raises(InputError, match="is a round already"):
        new_round(served.parent / "again", served)


def test_only_the_promised_files_are_taken_but_for_the_gold(served, tmp_path):
    sealed, practice = served.with_name("sealed"), load(served)
    gold, output = sealed / "gold.m2", sealed / "output-Simulated-Eager.txt"
    whole = gold.read_bytes()
    gold.write_bytes(b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n"))
    (sealed / ".DS_Store").touch()
    assert read_sealed(sealed, practice)[1] == []

    gold.write_bytes(whole.rpartition(b"\nS ")[0])
    with pytest.raises(InputError, match=r"`gold`: gold\.m2 has 99 sentences"):
        read_sealed(sealed, practice)
    gold.write_bytes(whole.replace(b"|||R:", b"|||M:", 1))
    assert read_sealed(sealed, practice)[1] == ["gold.m2"]

    shutil.copy(sealed / "source.txt", output)
    with pytest.raises(InputError, match=r"Eager\.txt\. Only the gold may be corrected"):
        read_sealed(sealed, practice)
    other = new_round(tmp_path / "other", headline="gleu").with_name("sealed")
    with pytest.raises(InputError, match="not this round's sealed folder"):
        read_sealed(other, practice)
    with pytest.raises(InputError, match="has no SHA256SUMS"):
        read_sealed(BUILTIN / "demo", practice)
