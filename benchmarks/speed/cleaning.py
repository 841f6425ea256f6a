"""Times `clean` on generated texts of many shapes, at a tenth of the longest allowed text and at its full length.

python -m benchmarks.speed.cleaning [--data DIR]
"""

import argparse
import timeit
from collections.abc import Sequence
from pathlib import Path

from benchmarks import datasets
from benchmarks.emails import as_emails
from models.text.cleaning import clean

LONGEST = 100_000
ZEROS = {"ASCII": "0", "full-width": "０", "Arabic": "٠", "Devanagari": "०"}
NUMBERS = (
    *("1", "1 ", "1a", "1-", "1.", "1, ", "1\n", "12345 x ", "2019 ", "$1", "+(1", "1 2 3 4 5 6 7 8 9 1 2 x "),
    *("4929 1735 8064 2217 x ", "10:30 ", "ab12 ", "1 Aa Aa Aa ", "pin 123 ", "pin is 1 or 1 ", "password is a1b "),
)
WORDS = (
    *("a", "a ", "Where is my card? ", "Где моя карта? ", "我的卡在哪里？", "أين بطاقتي؟ ", "e\u0301", "\u0301", "👍"),
    *("one ", "one a ", "один ", "一", "一二三四五六七 x", "pin ", "my pin ", "password is ", "密码", "密码是"),
    *("@", "@ab ", "a@", "a.", "a@b.co ", "www.", "http://", " ", "\xa0", "\u200b", "\x1b["),
)
MAIL = (
    *("\n", "a\n", "> a\n", "> a\nb\n", "Thanks,\n", "Thanks,\nAnn\n", "Thanks. ", "Hi,\n", "Re: ", "--\n", "a: b\n"),
    *("From: a\n", "On 1 May, Ann wrote: ", "On a ", "Am a schrieb ", "A. Regards ", "This email is confidential.\n"),
    *("<", "<p>", "<div>a", "<b>a</b>", "<blockquote>a", "<a ", "<br>a", "&amp;", "&"),
)
# The second brings every step into play: HTML, mail, addresses, handles, digits, number words and passwords.
OPENINGS = ("", "Dear Ann,\n<b>a</b> www.a.co @ab 1234 one one one one password é:\n")


def shapes() -> list[str]:
    scripts = [{ord("0") + digit: ord(zero) + digit for digit in range(10)} for zero in ZEROS.values()]
    return [*(shape.translate(script) for shape in NUMBERS for script in scripts), *WORDS, *MAIL]


def seconds(texts: Sequence[str]) -> float:
    """The mean for one text, in the fastest of three runs."""
    return min(timeit.repeat(lambda: list(map(clean, texts)), number=1, repeat=3)) / len(texts)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("--data", type=Path, help="the folder of datasets, to time ordinary texts too")
    args = options.parse_args()
    rows = []
    for opening in OPENINGS:
        for shape in shapes():
            text = opening + shape * (LONGEST // len(shape))
            short, long = seconds([text[: LONGEST // 10]]), seconds([text[:LONGEST]])
            rows.append((1000 * long, long / short, f"{shape!r}{' in a mail' if opening else ''}"))
    rows.sort(reverse=True)
    print(f"{len(rows)} texts of {LONGEST:,} characters: median {rows[len(rows) // 2][0]:.0f} ms")
    for title, ordered in (("Slowest", rows), ("Steepest", sorted(rows, key=lambda row: -row[1]))):
        print(title)
        for milliseconds, growth, name in ordered[:10]:
            print(f"{milliseconds:8.1f} ms, {growth:4.1f} times as long as a tenth of it: {name}")
    if args.data:
        banking = datasets.load(args.data, "banking").texts
        print(
            f"BANKING: {1e6 * seconds(banking):.1f} µs a text, {1e6 * seconds(as_emails(banking)):.0f} µs as an email"
        )


if __name__ == "__main__":
    main()
