"""Marks a student's lines as a fair human marker would."""

from derive.homework.judging.marker import mark

__all__ = ["mark"]
