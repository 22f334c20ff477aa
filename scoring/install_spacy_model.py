"""Run with `python -m` to get the model that ERRANT needs. Failing to is not an error."""

import sys

from scoring.models.spacy_model import NAME, install

if __name__ == "__main__":
    try:
        print(install())
    except OSError as error:
        print(f"Could not install {NAME}: {error}", file=sys.stderr)
