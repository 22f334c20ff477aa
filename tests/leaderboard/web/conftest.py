import os

import pytest
from fastapi.testclient import TestClient

from leaderboard.web import create_app
from leaderboard.worker.process import work_once
from tests.leaderboard.boards import open_board
from tests.leaderboard.web.sites import Site


@pytest.fixture(scope="module")
def new_site(tmp_path_factory):
    """Opens sites with the settings given, each on a board of its own."""
    opened = []

    def new(with_standings=True, **settings):
        roomy = {"submissions_per_team_per_day": 100, "new_teams_per_address_per_day": 100}
        service = open_board(tmp_path_factory.mktemp("home"), **roomy | settings)
        opened.append(service)
        if with_standings:
            work_once(service)
        return Site(service, TestClient(create_app(service)))

    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("GEC_") or name in ("SYSTEM", "SPACE_ID"):
                patch.delenv(name)
        patch.setenv("GRADIO_TEMP_DIR", str(tmp_path_factory.mktemp("uploads")))
        yield new
    for service in opened:
        service.store.close()


@pytest.fixture(scope="module")
def site(new_site):
    return new_site()
