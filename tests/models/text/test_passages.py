import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.progress import SILENT
from models.text.passages.cutting import MAX_CHARACTERS, Message
from models.text.passages.gists import best_run, gists
from tests.fixtures.small_talk import buried
from tests.fixtures.support_questions import QUESTIONS

REQUESTS = [text for texts in QUESTIONS.values() for text in texts]


def sentences(text):
    message = Message.of(text)
    return [message.passage(span) for span in message.sentences()]


def halves(text):
    message = Message.of(text)
    return {message.passage(span) for span in message.variations(message.whole, anywhere=True)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('It cost 3.50 today. She said "no!" Why?', ["It cost 3.50 today.", 'She said "no!"', "Why?"]),
        ("我想退货。我的快递到哪里了？", ["我想退货。", "我的快递到哪里了？"]),
        ("मेरा ऑर्डर कहाँ है। जल्दी बताइए", ["मेरा ऑर्डर कहाँ है।", "जल्दी बताइए"]),
    ],
)
def test_sentences_end_at_each_scripts_stops(text, expected):
    assert sentences(text) == expected


@pytest.mark.parametrize("joiner", [" and ", " and also ", ", ", ", and then ", " und "])
def test_a_sentence_is_cut_where_it_is_joined_and_the_joiner_goes(joiner):
    assert halves(f"where is my parcel{joiner}reset my password") == {"where is my parcel", "reset my password"}


def test_a_capital_marks_where_two_lines_were_joined():
    assert halves("where is my parcel How do I reset it") == {"where is my parcel", "How do I reset it"}


def test_chinese_is_cut_at_its_commas():
    assert halves("我的快递到哪里了，怎么开发票呢") == {"我的快递到哪里了", "怎么开发票呢"}


@pytest.mark.parametrize("text", ["", "?", "bits and pieces", "can I change the address on the order that I placed"])
def test_a_short_sentence_has_no_parts(text):
    assert not Message.of(text).has_parts()


@pytest.mark.parametrize("word", ["word ", "快递", "พัสดุ"])
def test_a_text_without_stops_is_read_twice_over_in_windows(word):
    message = Message.of(word * 100)

    assert message.sentences() == [(start, start + 10) for start in range(0, 91, 5)]


@pytest.mark.parametrize(
    "unit", ["a ", "a. ", "a, ", "and ", "字", "。", "x", "a B ", "ab cd ef gh ij kl mn op qr st uv wx yz ab. "]
)
def test_the_passages_of_the_longest_text_are_bounded(unit):
    message = Message.of(unit * (100_000 // len(unit)))
    spans = message.sentences() + [line for span in message.sentences() for line in message.lines(span)]

    assert 0 < sum(len(message.passage(span)) for span in spans) <= 12 * MAX_CHARACTERS
    assert max(len(message.variations(span, anywhere=True)) for span in spans) <= 32


@given(st.lists(st.sampled_from(["a ", "and ", "B", "b", ". ", ", ", "。", "字", "ก", '"']), max_size=150).map("".join))
def test_every_passage_is_a_piece_of_its_text(text):
    message = Message.of(text)
    for sentence in message.sentences():
        for span in [sentence, *message.lines(sentence), *message.variations(sentence, anywhere=True)]:
            assert message.whole.holds(span)
            assert span.n_words > 0
            assert message.passage(span) in text


@pytest.mark.parametrize(
    ("scores", "run"), [([-1, 2, -1, 3, -5, 1], (1, 3)), ([-3, -1, -2], (1, 1)), ([1, 1], (0, 1)), ([2, -3, 4], (2, 2))]
)
def test_the_best_run_has_the_greatest_sum(scores, run):
    assert best_run(np.array(scores, dtype=np.float32)) == run


def test_small_talk_is_trimmed_from_a_corpus_that_is_full_of_it(fast_encoder):
    texts = [buried(request, seed) for seed, request in enumerate(REQUESTS)]
    found = gists(texts, fast_encoder.embed(texts), fast_encoder.embed, SILENT)

    assert np.mean([found[row].rstrip(".") == request for row, request in enumerate(REQUESTS)]) > 0.8


def test_long_texts_without_small_talk_are_kept_whole(fast_encoder):
    texts = [". ".join(own) for own in QUESTIONS.values()]

    assert gists(texts, fast_encoder.embed(texts), fast_encoder.embed, SILENT) == {}


def test_a_capital_that_a_word_always_has_is_no_seam():
    assert not Message.of("ich möchte meine Bestellung von gestern bitte stornieren").has_parts()
