"""The Leaderboard tab. It shows the same HTML as a snapshot's lasting page, kept fresh."""

from leaderboard.web.tabs.panel import html


def standings_tab() -> None:
    html(on_load="import('/site/board.js').then((board) => board.keepFresh(element));")
