"""The map of a model's texts."""

import numpy as np

from app.curation.opened import OpenModel
from app.store.members import MemberRow
from models.arrays import evenly
from models.describing.map import layout

MAP_POINTS = 5000


def map_of(opened: OpenModel) -> list[tuple[MemberRow, list[float]]]:
    """A sample of distinct texts, each with its place in the unit square."""
    chosen = evenly(np.arange(len(opened.entries)), MAP_POINTS)
    places = layout(opened.entries.points_of(chosen), opened.verdicts_at(chosen).intents).astype(float).round(4)
    place_of = dict(zip(chosen.tolist(), places.tolist(), strict=True))
    return [(row, place_of[row.entry]) for row in opened.first_rows(chosen)]
