"""@handles, which would sort tweets by the brand that they address."""

import re

# Not within an address or a path, and not code such as @Table(name), @types/node or @count = 1.
_HANDLE = re.compile(
    r"[@＠](?<![A-Za-z0-9_@`\\$=\[{].)(?P<name>[A-Za-z0-9_]{2,30}+(?:[.-][a-z0-9_]{1,30}+){0,2}+)"
    r"(?![(`\[{@]|/(?!@)| ?=|:\d)"
)
_NOT_A_NAME = re.compile(
    r"\d{1,4}(?:[.-]\d+)?(?:[ap]m|ish|h|x|k|st|nd|rd|th)?|home|work|noon|night|midnight|school|checkout|email|url"
    r"|override|deprecated|suppresswarnings|test|before|after|autowired?|inject|bean|component|service|controller"
    r"|repository|configuration|transactional|value|entity|table|column|id|embedded|transient|(?:one|many)to(?:one|many)"
    r"|\w+(?:mapping|column|attribute|param|variable|configuration|body)|jointable|json[a-z]+|nullable|no[nt]null|input"
    r"|media|import|font-face|keyframes|mixin|include|extend|apply|charset|property|staticmethod|classmethod|dataclass"
    r"|interface|implementation|synthesize|selector|protocol|class|dynamic|synchronized|objc|params?|returns?|throws"
    r"|model|html\.\w+|app\.\w+|echo|click|ts-\w+"
)
_ABOUT_CODE = re.compile(
    r"\b(?:annotations?|decorators?|directives?|variables?|attributes?|operator|syntax|[a-z]*sql|s?css|xpath|xslt|regex"
    r"|java|javadoc|hibernate|jpa|junit"
    r"|spring(?! (?:break|sale))|core ?data|objective-c|scala|kotlin|perl|ruby|php|bash|stored proc)\b"
)
_SURELY_A_NAME = re.compile(r"\d{5}|(?:support|helps?|cares?|assist)$")
_ADDRESSEES = re.compile(r"\A\.?(?:\x01[,:]?\s){1,20}+(?=\S)")
_COPIED = re.compile(r"(?<=[.?!])(?:\s\x01){1,20}+\Z")


def without_handles(text: str) -> str:
    """Those that open a message or follow its last sentence go. One within a sentence is part of it."""
    is_about_code = _ABOUT_CODE.search(text[:1000].lower())

    def marked(handle: re.Match[str]) -> str:
        name = handle["name"].lower()
        is_other = (is_about_code or _NOT_A_NAME.fullmatch(name)) and not _SURELY_A_NAME.search(name)
        return handle[0] if is_other else "\x01"

    text = _HANDLE.sub(marked, text)
    return _COPIED.sub("", _ADDRESSEES.sub("", text)).replace("\x01", "HANDLE")
