"""Finding the tactics among moves."""

from backcourt_offline.training.trainer import check_method, train

__all__ = ["check_method", "train"]
