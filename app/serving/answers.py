"""Turns confidences into the answers of `classify` and of Rasa's `model/parse`."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from app.formats.rasa_payload import RASA_PAYLOAD
from models.inference.model import Answers, IntentModel
from models.taxonomy.intents import NO_INTENT

FALLBACK = "nlu_fallback"
RASA_RANKING = 10
RETRIEVAL_INTENT = re.compile(r"([^/]+)/[^/]+")


def results(model: IntentModel, found: Answers, top_k: int, threshold: float | None) -> list[dict[str, Any]]:
    taxonomy, confidences = model.taxonomy, found.main
    threshold = model.threshold if threshold is None else threshold
    chosen = taxonomy.decide(confidences, threshold).intents
    shown = np.flatnonzero(~taxonomy.dismissed)
    ranked = shown[np.argsort(-confidences[:, shown], axis=1, kind="stable")[:, :top_k]]
    values = np.take_along_axis(confidences, ranked, axis=1).astype(float).round(6)
    intents = taxonomy.intents
    rankings = (
        [{"id": intents[i].id, "name": intents[i].name, "confidence": value} for i, value in zip(*row, strict=True)]
        for row in zip(ranked.tolist(), values.tolist(), strict=True)
    )
    answers: list[dict[str, Any]] = []
    for intent, ranking in zip(chosen.tolist(), rankings, strict=True):
        matches = [] if intent == NO_INTENT else ranking[:1]
        answers.append({"intent": matches[0] if matches else None, "intents": matches, "ranking": ranking})
    for row, match in _further_matches(model, found, threshold):
        if all(match["id"] != other["id"] for other in answers[row]["intents"]):  # A merge can make two requests one.
            answers[row]["intents"].append(match)
    return answers


def _further_matches(model: IntentModel, found: Answers, threshold: float) -> Iterator[tuple[int, dict[str, Any]]]:
    if not len(found.owners):
        return
    verdicts = model.taxonomy.decide(found.further, threshold)
    for row, index, confidence in zip(found.owners, verdicts.intents, verdicts.confidences, strict=True):
        if index != NO_INTENT:
            intent = model.taxonomy.intents[index]
            yield row, {"id": intent.id, "name": intent.name, "confidence": round(float(confidence), 6)}


def rasa_result(model: IntentModel, text: str, result: dict[str, Any]) -> dict[str, Any]:
    """From a result that ranks every intent. A bot has handlers only for known ones, so the rest fall back."""
    known = {intent.id for intent in model.taxonomy.intents if intent.known}
    matches = [match for match in result["ranking"] if match["id"] in known]
    by_intent = defaultdict(list)
    for match in matches:
        retrieval = RETRIEVAL_INTENT.fullmatch(match["name"])
        by_intent[retrieval[1] if retrieval else match["name"]].append(match)
    ranking = [{"name": name, "confidence": own[0]["confidence"]} for name, own in by_intent.items()]
    if not result["intent"] or result["intent"]["id"] not in known:
        ranking.insert(0, {"name": FALLBACK, "confidence": round(model.threshold, 6)})
    parsed = _rasa_shape(text, ranking[:RASA_RANKING], [])
    selectors = {name: selector for name, own in by_intent.items() if (selector := _response_selector(own))}
    if selectors:
        parsed["response_selector"] = selectors | {"all_retrieval_intents": list(selectors)}
    return parsed


def _response_selector(matches: list[dict[str, Any]]) -> dict[str, Any] | None:
    """Rasa's rules know `faq/hours` as `faq`, and their action `utter_faq` looks up the rest here."""
    keys = [
        {"intent_response_key": match["name"], "confidence": match["confidence"]}
        for match in matches
        if RETRIEVAL_INTENT.fullmatch(match["name"])
    ]
    if not keys:
        return None
    response = keys[0] | {"utter_action": f"utter_{keys[0]['intent_response_key']}"}
    return {"response": response, "ranking": keys[:RASA_RANKING]}


def rasa_payload(text: str) -> dict[str, Any] | None:
    """The answer for a button's `/intent{"slot": "value"}`, which is no speech and passes through."""
    if not (payload := RASA_PAYLOAD.fullmatch(text.strip())):
        return None
    try:
        given = json.loads(payload["entities"] or "{}", parse_constant=str)
        json.dumps(given, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        given = {}
    start, end = payload.span("entities")
    entities = [
        {"entity": name, "value": value, "start": start, "end": end}
        for name, values in given.items()
        for value in (values if isinstance(values, list) else [values])
    ]
    return _rasa_shape(
        text, [{"name": payload["name"], "confidence": min(float(payload["confidence"] or 1), 1)}], entities
    )


def _rasa_shape(text: str, ranking: list[dict[str, Any]], entities: list[dict[str, Any]]) -> dict[str, Any]:
    return {"text": text, "intent": ranking[0], "intent_ranking": ranking, "entities": entities}
