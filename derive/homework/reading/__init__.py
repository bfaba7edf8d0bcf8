"""Finds the mathematics in a student's work, and reads it as claims."""

from derive.homework.reading.work import read_work

__all__ = ["read_work"]
