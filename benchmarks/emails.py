"""Scores discovery on a dataset's texts as they are, and wrapped as emails, in percent.

python -m benchmarks.emails banking --data DIR --data-dir DIR
"""

import argparse
import html
import random
from collections.abc import Sequence
from functools import partial

from benchmarks import datasets, reporting
from benchmarks.service import Service, Uploaded, parser, ranked_first, serving
from models import evaluation
from models.text.cleaning import clean

# The cleaning step does not know the last opener, reference or closer, as it will not know all of real mail.
GREETINGS = ("Hi,", "Hello team,", "Dear Customer Support,", "Good morning,", "Hey there", "Morning all,", "")
OPENERS = ("I hope you are well.", "Sorry to bother you.", "Quick question.", "", "", "", "", "Me again.")
REFERENCES = (
    "My order number is {number}.",
    "Ref: AB-{number}",
    "Order #{number}",
    "This is about order {number}.",
    "",
    "",
    "You can find me under {number}.",
)
CLOSERS = (
    "Thanks in advance.",
    "Please let me know.",
    "I look forward to hearing from you.",
    "",
    "",
    "",
    "Over to you.",
)
SIGNATURES = (
    "Kind regards,\n{name}",
    "Thanks,\n{first}",
    "Best wishes,\n{name}\nHead of Purchasing | Example Ltd\nTel: +44 20 7946 {digits}\n{address}",
    "Sincerely,\n{name}\n\nThis email is confidential and intended only for its addressee.",
    "-- \n{name}\n{address}",
    "Sent from my iPhone",
    "Speak soon,\n{first}",
    "{first}",
)
QUOTES = (
    "On Mon, 6 Jan 2025 at 09:14, Support <support@example.com> wrote:\n> Dear {first},\n>\n> {other}\n>\n> Support",
    "-----Original Message-----\nFrom: Support <support@example.com>\nSent: 6 January 2025\nSubject: Re:\n\n{other}",
    "From: Support <support@example.com>\nSent: Monday, January 6, 2025 9:14 AM\nTo: {name}\nSubject: Help\n\n{other}",
    "",
    "",
    "",
)
FIRST_NAMES = ("Ann", "Bilal", "Chen", "Dana", "Emeka", "Fatima", "Goran", "Hana", "Ivan", "Julia", "Kofi", "Lucia")
LAST_NAMES = ("Adams", "Berg", "Costa", "Dubois", "Evans", "Fischer", "Gupta", "Hassan", "Ito", "Jones")
HTML_SHARE = 0.25


def as_emails(texts: Sequence[str]) -> list[str]:
    """Wrap each text. A quoted reply holds another text of the dataset, so it misleads wherever it is left in."""
    rng = random.Random(0)
    emails = []
    for text in texts:
        first, last = rng.choice(FIRST_NAMES), rng.choice(LAST_NAMES)
        details = {
            "first": first,
            "name": f"{first} {last}",
            "address": f"{first}.{last}@example.com".lower(),
            "number": rng.randrange(10**5, 10**9),
            "digits": f"{rng.randrange(1000):04}",
            "other": " ".join(rng.choice(texts).split()),
        }
        greeting, opener, *after = (
            rng.choice(part).format(**details) for part in (GREETINGS, OPENERS, REFERENCES, CLOSERS, SIGNATURES, QUOTES)
        )
        paragraphs = [paragraph for paragraph in (greeting, f"{opener} {text}".strip(), *after) if paragraph]
        if rng.random() < HTML_SHARE:
            body = "".join(f"<p>{html.escape(paragraph)}</p>".replace("\n", "<br>") for paragraph in paragraphs)
            emails.append(f"<html><head><style>p {{margin: 0}}</style></head><body>{body}</body></html>")
        else:
            emails.append("\n\n".join(paragraphs))
    return emails


def measure(args: argparse.Namespace, service: Service, seed: int) -> reporting.Figures:
    train, scored = datasets.load(args.data, args.dataset), datasets.load(args.data, args.dataset, args.split)
    labels = evaluation.hide_labels(train.labels, seed)

    def accuracy(train_texts: Sequence[str], scored_texts: Sequence[str]) -> float:
        corpus = Uploaded(service, train_texts, args.encoder)
        with corpus.fitted(labels, seed, n_intents=len(set(train.labels))) as model:
            return evaluation.score(scored.labels, ranked_first(model, scored_texts), labels).acc

    emails = as_emails(scored.texts)
    plain, wrapped = accuracy(train.texts, scored.texts), accuracy(as_emails(train.texts), emails)
    restored = sum(clean(email) == clean(text) for email, text in zip(emails, scored.texts, strict=True)) / len(emails)
    return reporting.percents({"plain_acc": plain, "email_acc": wrapped, "loss": plain - wrapped, "restored": restored})


def main() -> None:
    options = parser(__doc__)
    reporting.add_options(options)
    options.add_argument("dataset")
    options.add_argument("--split", default="test", help="the rows to score")
    args = options.parse_args()
    setting = {"benchmark": "emails", "dataset": args.dataset, "encoder": args.encoder, "split": args.split}
    with serving(args.data_dir) as service:
        reporting.report(setting, args.seeds, partial(measure, args, service), args.results)


if __name__ == "__main__":
    main()
