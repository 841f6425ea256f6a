import gzip

import pytest

from tests.formats.files import load


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("name", "n_utterances", "n_labels"),
    [
        ("banking77.csv", 3080, 77),
        ("watson_intents.csv", 2520, 25),
        ("rasa_nlu.yml", 578, 17),
        ("sharegpt.json", 1000, 0),
    ],
)
def test_real_files_give_their_known_counts_with_no_options(shared, name, n_utterances, n_labels, pack):
    loaded = load(pack((shared / "formats" / name).read_bytes()), name)
    assert len(loaded.utterances) == n_utterances
    assert len({label for _, label in loaded.pairs} - {None}) == n_labels


def test_real_rasa_examples_lose_all_their_markup(shared):
    loaded = load((shared / "formats" / "rasa_nlu.yml").read_bytes(), "upload")
    assert not [text for text in loaded.texts if set(text) & set("[]{}")]


def test_real_conversations_each_give_one_opening_request(shared):
    loaded = load((shared / "formats" / "sharegpt.json").read_bytes(), "sharegpt.json", turns="first")
    conversations = [utterance.conversation_id for utterance in loaded.utterances]
    assert len(conversations) == len(set(conversations)) > 450
