import pytest

from leaderboard.config.settings import list_settings, load_settings
from scoring.errors import InputError

pytestmark = pytest.mark.usefixtures("clean_environment")


def test_the_list_of_settings_gives_each_meaning_and_the_true_default(monkeypatch):
    defaults, listed = load_settings(), list_settings()
    for setting in listed.values():
        assert setting.meaning.endswith(".")
        monkeypatch.setenv(setting.variable, setting.default)
    assert load_settings().model_dump(exclude={"home"}) == defaults.model_dump(exclude={"home"})
    assert (listed["port"].default, listed["run_scorer"].default) == ("7860", "true")
    secret = {"database_url", "maintainer_token", "team_key", "hub_token", "judges", "judge_keys"}
    assert {name for name, setting in listed.items() if setting.is_secret} == secret


def test_variables_override_the_env_file(monkeypatch, tmp_path):
    (tmp_path / ".env").write_text("GEC_PORT=1\nGEC_METRICS='some, impara'\nGEC_MIRROR=\nOTHER=1\n")
    monkeypatch.setenv("GEC_PORT", "2")
    settings = load_settings()
    assert (settings.port, settings.metrics, settings.mirror) == (2, ("some", "impara"), None)
    assert settings.home.is_absolute()
    assert "~" not in settings.home.parts


@pytest.mark.parametrize(
    "name", ["GEC_MAINTAINER_TOKEN", "GEC_PORT", "GEC_JUDGE_KEYS", "GEC_HEADLINE"]
)
def test_a_wrong_setting_is_named_but_not_shown(monkeypatch, name):
    monkeypatch.setenv(name, "hunter2")
    with pytest.raises(InputError, match=f"(?i){name.removeprefix('GEC_')}") as refusal:
        load_settings()
    assert "hunter2" not in str(refusal.value)
