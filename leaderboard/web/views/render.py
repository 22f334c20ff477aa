"""All HTML comes from the templates, which escape every value, so users' text stays text."""

from datetime import UTC, datetime

import humanize
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from leaderboard.screening.rules import RULES
from leaderboard.service.core import Service
from leaderboard.service.licence import EXCERPT_WORDS
from leaderboard.service.rounds import get_round
from leaderboard.standings.columns import role_of
from leaderboard.standings.records import Row
from leaderboard.web.views import wording
from leaderboard.web.views.diffs import word_diff
from leaderboard.web.views.error_types import MEANINGS
from scoring.ranking.bootstrap import format_p
from scoring.ranking.ensembles import ENSEMBLES
from scoring.ranking.explanation import KINDS, SPLIT

LINES_PER_PAGE = 20


def _is_unsettled(row: Row) -> bool:
    """Whether the scorer is about to change its state or give it a place."""
    awaits_place = row.status in ("listed", "flagged") and row.places is None
    return awaits_place or row.status in ("queued", "scoring")


_TEMPLATES = Environment(
    loader=PackageLoader("leaderboard.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(
    age=lambda moment: humanize.naturaldelta(datetime.now(UTC) - moment),
    disclosure=wording.disclosure,
    duration=humanize.naturaldelta,
    error_type_meaning=lambda code: MEANINGS.get(code, ""),
    fine_score=wording.fine_score,
    number=wording.number,
    ordinal=humanize.ordinal,
    p_value=format_p,
    role=role_of,
    score=wording.score,
    standing=wording.standing,
    time_left=wording.time_left,
    thousands="{:,}".format,
    utc=wording.utc,
)
_TEMPLATES.tests.update(unsettled=_is_unsettled)
_TEMPLATES.globals.update(
    ENSEMBLES=ENSEMBLES,
    EXCERPT_WORDS=EXCERPT_WORDS,
    KINDS=KINDS,
    LINES_PER_PAGE=LINES_PER_PAGE,
    RULES={rule.id: rule.description for rule in RULES},
    SPLIT=SPLIT,
    word_diff=word_diff,
    wording=wording,
)


def render(template: str, **context: object) -> str:
    return _TEMPLATES.get_template(template).render(context)


def render_for(service: Service, template: str, **context: object) -> str:
    round_ = get_round(service) if service.home.benchmark.round else None
    return render(template, home=service.home, round=round_, **context)


def html_answer(service: Service, template: str, **context: object) -> HTMLResponse:
    return HTMLResponse(render_for(service, template, **context))
