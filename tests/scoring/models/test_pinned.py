from datetime import UTC, date, datetime
from types import SimpleNamespace

import huggingface_hub
import pytest

from scoring.models.pinned import as_it_stood, files_digest


@pytest.mark.parametrize(
    "name", ["model.safetensors", "tokenizer.json", "merges.txt", "config.json"]
)
def test_one_changed_byte_of_any_file_changes_a_models_name(tmp_path, name):
    (tmp_path / "model.safetensors").write_bytes(b"weights")
    (tmp_path / name).write_bytes(bytes(9_000_000))
    before = files_digest(tmp_path)
    (tmp_path / "README.md").write_text("Notes.")
    assert files_digest(tmp_path) == before
    (tmp_path / name).write_bytes(bytes(8_999_999) + b"x")
    assert files_digest(tmp_path) != before


def test_a_repo_is_pinned_to_its_last_commit_up_to_a_day(tmp_path, monkeypatch):
    commits = [
        SimpleNamespace(commit_id=str(y), created_at=datetime(y, 1, 1, tzinfo=UTC))
        for y in (2026, 2024, 2023)
    ]
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path)
    monkeypatch.setattr(huggingface_hub, "list_repo_commits", lambda repo: commits)
    assert as_it_stood("owner/name", date(2025, 9, 30)) == "owner/name@2024"
    commits.clear()
    assert as_it_stood("owner/name", date(2025, 9, 30)) == "owner/name@2024"
