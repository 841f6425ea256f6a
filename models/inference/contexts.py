"""Gives each request in a conversation the cluster that it has in its own context."""

from dataclasses import replace

import numpy as np

from models.inference.membership import Membership, Scorer
from models.inference.screening import Screening
from models.taxonomy.edits import OVERRULED


def in_context(membership: Membership, scorer: Scorer, screening: Screening) -> Membership:
    """A request that fits gets an entry of its own. Other rows share one where text, kind and cluster agree."""
    corpus, entries, former = scorer.corpus, membership.entries, membership.row_entries
    is_free = ~np.isin(entries.keys[former[screening.rows_in_context]], membership.pins.keys)
    assert screening.shifts is not None
    rows, shifts = screening.rows_in_context[is_free], screening.shifts[is_free]
    clusters, confidences = entries.clusters[former], entries.confidences[former]
    clusters[rows], confidences[rows], points = scorer.best(corpus.row_texts[rows], membership.sources, shifts=shifts)
    confidences[~screening.is_request] *= OVERRULED

    point_of_row = np.full(len(former), -1)
    point_of_row[rows] = np.arange(len(rows))
    apart = np.where(confidences >= scorer.classifier.threshold, point_of_row, -1)
    # Each group is spoken for by its most confident row, and an entry's most confident group keeps its place.
    surest_first = np.argsort(-confidences, kind="stable")
    traits = np.stack([former, screening.is_request, clusters, apart])[:, surest_first]
    _, firsts, groups = np.unique(traits, axis=1, return_index=True, return_inverse=True)
    speakers, groups = surest_first[np.sort(firsts)], np.argsort(np.argsort(firsts))[groups]
    is_further = np.ones(len(speakers), dtype=bool)
    is_further[np.unique(former[speakers], return_index=True)[1]] = False
    places = np.where(is_further, len(entries) + np.cumsum(is_further) - 1, former[speakers])

    origins = np.concatenate([np.arange(len(entries)), former[speakers[is_further]]])
    entries = entries.at(origins)
    entries.clusters[places], entries.confidences[places] = clusters[speakers], confidences[speakers]
    entries.set_aside[places] = ~screening.is_request[speakers]
    has_point = point_of_row[speakers] >= 0
    entries.points[places[has_point]] = points[point_of_row[speakers[has_point]]]
    row_entries = np.empty_like(former)
    row_entries[surest_first] = places[groups]
    return replace(membership, entries=entries, entry_texts=membership.entry_texts[origins], row_entries=row_entries)
