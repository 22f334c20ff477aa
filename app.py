"""What a Hugging Face Space runs: the same as `gec-leaderboard serve`."""

import sys

from leaderboard.cli import app

if __name__ == "__main__":
    app(["serve", *sys.argv[1:]])
