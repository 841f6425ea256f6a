"""Live conversations' way to their reasons, which is the way that a job took with the stored ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from models.arrays import Floats, Ints, Mask
from models.inference.model import Answers, IntentModel
from models.inference.reading import LONG_TURN, main_passages, narrowed, score_by_passages
from models.inference.reasons import JudgedTurn, main_turn, reason_turns
from models.progress import SILENT
from models.taxonomy.intents import NO_INTENT
from models.text.cleaning import clean
from models.text.conversations import Conversations
from models.text.corpus import keys_of
from models.text.passages.small_talk import Embed
from models.text.requests.turns import Turns


@dataclass(frozen=True)
class Said:
    text: str
    by_agent: bool


@dataclass(frozen=True)
class _Judged:
    """Each of the customers' turns."""

    confidences: Floats
    is_request: Mask
    ranks: Ints


def answer_conversations(
    model: IntentModel, conversations: Sequence[Sequence[Said]], embed: Embed, threshold: float
) -> Answers:
    """`main` holds each one's main reason, and `further` its others. One in which no customer speaks has none."""
    said = [(number, turn) for number, conversation in enumerate(conversations) for turn in conversation]
    talks = Conversations.of(
        (number, place, turn.text if turn.by_agent else None) for place, (number, turn) in enumerate(said)
    )
    owners = np.array([said[place][0] for place in talks.ids], dtype=np.int64)
    texts = [said[place][1].text for place in talks.ids]
    main = np.zeros((len(conversations), len(model.taxonomy.intents)), dtype=np.float32)
    asked: list[str | None] = [None] * len(conversations)
    if not texts:
        return Answers(main, main[:0], owners, asked)

    judged = _judge(model, _turns(model, texts, talks, embed), embed)
    intents = model.taxonomy.decide(judged.confidences, threshold).intents.tolist()
    turns = [
        JudgedTurn(None if intent == NO_INTENT else intent, is_request or intent != NO_INTENT, rank)
        for intent, is_request, rank in zip(intents, judged.is_request.tolist(), judged.ranks.tolist(), strict=True)
    ]
    further: list[int] = []
    for start, end in pairwise([*np.unique(owners, return_index=True)[1].tolist(), len(turns)]):
        chosen = start + main_turn(turns[start:end])
        main[owners[start]] = judged.confidences[chosen]
        asked[owners[start]] = texts[chosen] if turns[chosen].is_request else None
        further += [start + turn for turn in reason_turns(turns[start:end])[1:]]
    return Answers(main, judged.confidences[further], owners[further], asked)


def _turns(model: IntentModel, texts: list[str], talks: Conversations, embed: Embed) -> Turns:
    numbers: dict[str, int] = {}
    turn_texts = np.array([numbers.setdefault(clean(text), len(numbers)) for text in texts])
    distinct = list(numbers)
    embeddings = embed(model.classifier.respelled(distinct))
    return Turns(distinct, keys_of(distinct), embeddings, turn_texts, talks.numbers, talks.replies)


def _judge(model: IntentModel, turns: Turns, embed: Embed) -> _Judged:
    shortest = LONG_TURN if model.reader else 0
    mains = main_passages(model.classifier, turns.texts, turns.embeddings, embed, SILENT, shortest)
    embeddings = turns.embeddings[turns.turn_texts]
    is_request, ranks, shifts = np.ones(len(embeddings), dtype=bool), turns.places, None
    if model.reader:
        requests = model.reader.read(narrowed(turns, mains))
        is_request, ranks = requests.of_turns(turns)
        shifts = np.zeros_like(embeddings)
        shifts[requests.turns] = requests.shifts
    texts = turns.texts_of(np.arange(len(embeddings)))
    passages = [mains.get(text) for text in turns.turn_texts.tolist()]
    scores = score_by_passages(model.classifier, texts, embeddings, passages, shifts)
    return _Judged(model.route(scores, model.rekeying(turns.keys[turns.turn_texts]), ~is_request), is_request, ranks)
