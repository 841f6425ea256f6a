"""What a Rasa button sends in place of speech: `/intent@0.9{"slot": "value"}` or `/SetSlots(slot=value)`."""

import re

RASA_PAYLOAD = re.compile(r"/(?P<name>[^{(@\s]+)(?:@(?P<confidence>\d+\.?\d*))?(?:\s*(?P<entities>\{.*)|\(.*\))?", re.S)
