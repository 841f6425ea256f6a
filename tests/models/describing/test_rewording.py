import pytest

from models.describing import Sample, describe

CANCEL = ["I want to cancel my order", "please cancel the order", "can you cancel my order from Monday?"]
ADDRESS = ["change my address", "I moved and need to change the address", "How can I change my address?"]
OURS = ("cancel_order", "Wants to cancel their order.")


def reworded(encoder, reply, name=None):
    samples = [
        Sample(CANCEL, encoder.embed(CANCEL), name),
        Sample(ADDRESS, encoder.embed(ADDRESS), "order_cancellation"),
    ]
    found, _ = describe(samples, encoder, ask=lambda _: reply)
    return found.name, found.description


def test_a_sound_answer_gives_the_name_and_the_description(fast_encoder):
    reply = "Sure!\n**Name:** Cancel a Purchase\nDescription: Wants to call off an order."
    assert reworded(fast_encoder, reply) == ("cancel_a_purchase", "Wants to call off an order.")
    assert reworded(fast_encoder, reply, "mine") == ("mine", "Wants to call off an order.")


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I'm sorry, but I can't help with that.",
        "Name: banana_volcano\nDescription: The moon is made of cheese.",
        "Name: change_address\nDescription: Wants to change their address.",
        "Name: <b>cancel</b>\nDescription: <b>Wants to cancel an order</b>",
        "Name: =cancel(order)\nDescription: To cancel the order, see https://example.com/cancel",
        "Name: cancel_order_for_maria\nDescription: Maria wants to cancel her order.",
        "Name: cancellation order\nDescription: Cancel an order\x1b[2J",
        f"Name: {'cancel order ' * 4}\nDescription: {'Wants to cancel an order. ' * 9}",
    ],
)
def test_a_refusal_nonsense_markup_or_a_taken_name_leaves_our_own(fast_encoder, reply):
    assert reworded(fast_encoder, reply) == OURS
