"""The public dataset."""

from leaderboard.publishing.local import write_dataset
from leaderboard.service import Service


def publish(service: Service) -> None:
    write_dataset(service)
