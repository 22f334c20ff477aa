import typer

from leaderboard.config.settings import list_settings


def settings() -> None:
    """List the settings, each with its default and its meaning.

    A variable overrides .env, and an empty value counts as unset. Lists are separated by commas.
    """
    for setting in list_settings().values():
        secret = "Secret. " * setting.is_secret
        typer.echo(f"{setting.variable}={setting.default}\n    {secret}{setting.meaning}")
