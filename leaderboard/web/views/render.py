"""All HTML comes from the templates, which escape every value, so users' text stays text."""

from datetime import UTC, datetime

from jinja2 import Environment, PackageLoader, StrictUndefined

from leaderboard.screening import RULES
from leaderboard.service import EXCERPT_WORDS
from leaderboard.web.views.columns import role_of
from leaderboard.web.views.diffs import word_diff
from leaderboard.web.views.wording import disclosure, duration, number, ordinal, standing, utc

_TEMPLATES = Environment(
    loader=PackageLoader("leaderboard.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(
    age=lambda moment: duration((datetime.now(UTC) - moment).total_seconds()),
    disclosure=disclosure,
    duration=duration,
    number=number,
    ordinal=ordinal,
    role=role_of,
    standing=standing,
    thousands="{:,}".format,
    utc=utc,
)
_TEMPLATES.globals.update(
    EXCERPT_WORDS=EXCERPT_WORDS,
    RULES={rule.id: rule.description for rule in RULES},
    word_diff=word_diff,
)


def render(template: str, **context: object) -> str:
    return _TEMPLATES.get_template(template).render(context)
