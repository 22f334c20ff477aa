import re
import shlex
from pathlib import Path

import pytest
import typer

from leaderboard.cli import app
from leaderboard.config.settings import list_settings
from tests.conftest import MIRROR
from tests.leaderboard.boards import run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "NOTICE.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)


def commands(page):
    lines = map(str.strip, "".join(blocks(page, "sh")).splitlines())
    return [shlex.split(x, comments=True)[1:] for x in lines if x.startswith("gec-leaderboard ")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_settings_and_flags_exist(page):
    text = page.read_text("utf-8")
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w-]", "", x.lower().replace(" ", "-")) for x in headings]
    settings = {setting.variable for setting in list_settings().values()}
    assert set(re.findall(r"GEC_[A-Z_]+", text)) <= settings
    for name, *words in commands(page):
        command = typer.main.get_command(app).get_command(None, name)
        if hasattr(command, "commands") and words:
            command = command.get_command(None, words[0]) or command
        flags = {flag for parameter in command.params for flag in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= flags


def test_the_list_of_settings_comes_from_the_code():
    assert "GEC_PORT=7860\n    The port" in run("settings").stdout


@pytest.mark.slow
def test_the_examples_run(conll14, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("GEC_MIRROR", MIRROR)
    monkeypatch.setenv("GEC_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    for seed, system in enumerate(conll14.published[:4]):
        Path(f"seed{seed}.txt" if seed else "baseline.txt").write_text("\n".join(system.lines))
    for page in ("README.md", "docs/scoring.md"):
        [example] = blocks(ROOT / page, "python")
        exec(example, {})
    assert r"\begin{table}" in capsys.readouterr().out
    results = [run(*words) for words in commands(ROOT / "README.md")]
    assert [(x.status, "M2 F0.5" in x.stdout) for x in results] == [(0, True)] * 2
