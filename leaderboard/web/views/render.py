"""All HTML comes from the templates, which escape every value, so users' text stays text."""

from datetime import UTC, datetime

import humanize
from jinja2 import Environment, PackageLoader, StrictUndefined

from leaderboard.screening import RULES
from leaderboard.service import EXCERPT_WORDS, Row
from leaderboard.standings.columns import role_of
from leaderboard.web.views.diffs import word_diff
from leaderboard.web.views.scores import metrics_of
from leaderboard.web.views.wording import disclosure, fine_score, number, score, standing, utc
from scoring.ranking.ensembles import ENSEMBLES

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
    disclosure=disclosure,
    duration=humanize.naturaldelta,
    fine_score=fine_score,
    number=number,
    ordinal=humanize.ordinal,
    role=role_of,
    score=score,
    standing=standing,
    thousands="{:,}".format,
    utc=utc,
)
_TEMPLATES.globals.update(
    ENSEMBLES=ENSEMBLES,
    EXCERPT_WORDS=EXCERPT_WORDS,
    RULES={rule.id: rule.description for rule in RULES},
    metrics_of=metrics_of,
    score_of=Row.score_of,
    word_diff=word_diff,
)


def render(template: str, **context: object) -> str:
    return _TEMPLATES.get_template(template).render(context)
