"""The map of a model's texts."""

from app.curation.opened import OpenModel
from app.store.members import MemberRow
from models.describing.map import layout

MAP_POINTS = 5000


def map_of(opened: OpenModel) -> list[tuple[MemberRow, list[float]]]:
    """A sample of distinct requests, each with its place in the unit square."""
    chosen = opened.requests(MAP_POINTS)
    places = layout(opened.entries.points_of(chosen), opened.verdicts_at(chosen).intents).astype(float).round(4)
    place_of = dict(zip(chosen.tolist(), places.tolist(), strict=True))
    return [(row, place_of[row.entry]) for row in opened.first_rows(chosen)]
