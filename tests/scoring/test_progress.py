import sys

from scoring import progress


def run(monkeypatch):
    clock = iter(range(0, 1000, 10))
    monkeypatch.setattr(progress.time, "monotonic", lambda: next(clock))
    with progress.show_progress() as report:
        for done in range(4):
            report("Scoring", done, 10)


def test_a_terminal_gets_one_line_with_the_time_left_that_is_wiped(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    run(monkeypatch)
    written = capsys.readouterr().err
    assert "Scoring: 30%, about" in written
    assert "\n" not in written
    assert written.endswith(" \r")


def test_a_pipe_gets_nothing(monkeypatch, capsys):
    run(monkeypatch)
    assert capsys.readouterr() == ("", "")
