"""A PIN or a password that is given away beside its name, as against a request about one."""

import re
from collections.abc import Iterator
from itertools import pairwise

from models.text.cleaning.numbers import CURRENCY
from models.text.cleaning.spoken import SPOKEN_DIGIT, masked, shadow_of

_PASSWORDS = (
    "password|passwords|passwd|pasword|pass word|passphrase|passcode|pass code|pwd|pw|memorable word|security answer"
    "|passwort|kennwort|mot de passe|mdp|contraseña|contrasena|clave|senha|palavra-passe|wachtwoord|lösenord|passord"
    "|adgangskode|salasana|hasło|haslo|heslo|şifre|şifrem|parola|parolam|kata sandi|mật khẩu|пароль|पासवर्ड"
    "|كلمة المرور|كلمة السر"
)
_CODES = (
    "pin|pins|pincode|pinnumber|mpin|tpin|puk|cvv|cvc|csc|otp|ssn|security code|security number|verification code"
    "|access code|secret code|one-time code|geheimzahl|prüfnummer|sicherheitscode|code secret|code confidentiel"
    "|cryptogramme|nip|código de seguridad|código de segurança|codice di sicurezza|pinkod|пин|пін|पिन|الرقم السري"
)
_UNSPACED_NAMES = "密码|密碼|口令|验证码|驗證碼|安全码|パスワード|暗証番号|セキュリティコード|비밀번호|비번|รหัสผ่าน"
_TELLING_WORDS = frozenset(
    max(re.split("[ -]", name), key=lambda word: (word not in ("code", "código"), len(word))).encode()
    for name in f"{_PASSWORDS}|{_CODES}".split("|")
)
_UNSPACED_NAME = re.compile(f"{_UNSPACED_NAMES}|pin|cvv")
_LETTER = "[a-zß-ɏЀ-ӿ]"
_NAME = re.compile(
    rf"(?<!{_LETTER})(?:(?P<password>{_PASSWORDS})|(?:cv[vc]2\b|{_CODES}))(?!{_LETTER})|{_UNSPACED_NAMES}"
)

_IS = r"(?:is|was|['’]s|ist|war|lautet|est|c['’]est|es|era|é|è|är|er|jest|это|adalah|là|هي|هو)(?![^\s:=,.])"
_SIGN = r"[:=：＝]|[-–—=]>?(?= )|是|为|為|は|が|는|은|คือ"
_LEADS_TO = r"(?:to|from|as|be|or|its|either|try|like|now|still|just|u[hm]|auf|zu|en|para|por|на|oder|ou|o|a)(?= )"
_QUALIFIER = r"(?:number|no\b\.?|num|nr\.?|code|nummer|код|码|コード|번호)(?![a-z])|#(?=[ \d])"
_BESIDE = re.compile(
    rf"[\"'*]?(?:[ -]?(?:{_QUALIFIER})){{0,2}}+"
    rf"(?P<owner> (?:for|of|on|to|für|de|pour|para)(?: [\w'’-]++){{1,4}}?(?= {_IS}|:))?"
    rf"(?P<link>(?:\s{{0,2}}+(?:{_IS}|{_SIGN}))*+)(?:\.\.\.|[,(\s]){{0,3}}+"
)
_LATER = re.compile(
    rf"(?:(?<![a-z])(?:{_IS}|{_LEADS_TO})|{_SIGN}|['’]s|改成|设成)[\s,]{{0,2}}+(?=[^\s\d]{{0,30}}+[\d\x02\x03]|[\x01-\x03])"
)
_BEFORE = re.compile(r"(\S{4,40}) (?:is|was) (?:my|the|our) (?:\w+ )?\Z")
_OTHER_SUBJECT = re.compile(
    r"\b(?:amount|balance|limit|fees?|charge|price|cost|total|year|date|time|error|status|order|ticket|ref|model"
    r"|version|port\b|id\b|user ?name|flight|room|end(?:s|ing)"
    r"|(?:account|card) n[uo]|phone|send|sent|pay|transfer|withdraw)|\n\n"
)
_REACH = 60
"""How many characters after its name a value may start."""

_UNIT = rf"{CURRENCY}|%|(?:times|attempts|tries|char\w*|digits?|days?|hours?|min\w*|seconds?|bits?|errors?|[ap]m)\b"
_CODE = re.compile(
    rf"(?:\d(?:[ ‐-―-]?\d){{2,}}+|\d(?:(?:[,./]\s?|\s|\s[‐-―-]\s)\d(?!\d)){{3,}}+"
    rf"|{SPOKEN_DIGIT}(?:[\s,.、‐-―-]{{0,2}}+(?:o )?{SPOKEN_DIGIT}){{2,}}+)"
    rf"(?![a-z]|[.,:/!@#$%&*_]\w| ?(?:{_UNIT}))"
)
_QUOTED = re.compile(r"[\"“„«‘'`「]([^\"“”»’'`」\n]{1,60})[\"“”»’'`」](?![a-z])")
_TOKEN = re.compile(r"[^\s\u3000-\u9fff\uac00-\ud7af\uff01-\uff0f]{1,100}(?<![.,;:?)\"'])")
_PHRASE = re.compile(r"\w++(?: \w++){1,5}(?=[.,]|$)", re.MULTILINE)
_NOT_A_WORD = re.compile(r"\d\D|\D\d|\w[!@#$%^&*+]+\w|^[!@#$%^&*]+\w|\w[@#$%^&*]")
_HARMLESS = re.compile(
    r"(?:md5|sha-?\d+|aes-?\d*|base64|utf-?\d+|2fa|oauth2|wpa2|[a-z]?\d{1,2}(?:[a-z]{1,2}|-[a-z]+)?|[\d.,:/-]+[ap]?m?"
    r"|[$£€¥₹][\d.,]+|\d+[$£€¥₹%]|(?:windows|win|ios|android|office|iphone|ps)\d+|[*x•]{3,}|\w+\(.*)!*"
)
_PLACEHOLDER = re.compile(r"(?:EMAIL|URL|NUMBER|PHONE|SECRET|HANDLE|ADDRESS)\b")
_CLAUSE_END = re.compile(
    r"[.,;!)]|\s*$|\n| (?:and|but|so|please|pls|can|could|i|it|if|why|thanks|und|aber|et|mais|y|pero|e|mas|ma)\b"
)
# What people say of a password, where they might have said the password itself.
_REMARK = re.compile(
    r"(?:\w{3,}(?:ed|ing|ly|[ai]ble|less|ful|ive|ous|ory|ary)|\w+n['’]?t|(?:un|in)(?:kn|val|corr|sec|saf|acc|cl|us)\w+"
    r"|not?|never|too|very|so|the|an?|my|your?|his|her|their|this|that|it|i|is|in|on|at|for|to|and|or|but|also|now|just"
    r"|still|always|again|what|how|why|where|when|which|can|cannot|please|help|here|there|yes|none|null|nil|true|false"
    r"|wrong|right|correct|valid|ok|okay|fine|good|bad|weak|strong|long|short|old|new|same|different|simple|easy|hard"
    r"|lost|gone|stolen|forgot|forgotten|broken|frozen|hidden|known|shown|taken|given|written|stuck|dead|out|off|down"
    r"|up|due|sent|set|reset|change|update|recovery|issue|problem|error|question|request|urgent|link|policy|empty|blank"
    r"|safe|secure|private|public|mine|case|plain|complex|enough|ready|done|default|optional|numeric|obsolete|rubbish"
    r"|nicht|falsch|richtig|korrekt|weg|(?:un)?gültig|(?:un)?sicher|leer|vergessen|verloren|(?:ab)?ge\w+(?:t|en)"
    r"|\w+iert|pas|faux|bon|perdu|oublié|\w{4,}ée?|in(?:correct|corret|v[aá]lid)\w*|corr?ec?t[ao]|v[aá]lid[aeo]"
    r"|\w{3,}(?:ad[ao]|id[ao]|at[ao]|ut[ao])|erron\w+|errónea|segur[ao]|débil|fraca|faible|não|non|niet|fout|onjuist"
    r"|ver\w+en|kwijt|fel|salah|sai|не\w*|\w+(?:ный|ан|ен|ёк|ыт|ел)|nie\w*|błędne|yanlış|hatalı|خاطئة|غير|خطأ)!*"
)


def may_occur(lowered: str, words: list[bytes]) -> bool:
    return not _TELLING_WORDS.isdisjoint(words) or (not lowered.isascii() and bool(_UNSPACED_NAME.search(lowered)))


def without_credentials(text: str) -> str:
    return masked(text, _secrets(text, shadow_of(text)), "SECRET")


def _secrets(text: str, shadow: str) -> Iterator[tuple[int, int]]:
    for name, following in pairwise([*_NAME.finditer(shadow), None]):
        assert name
        if shadow.endswith((" my ", " the ", " our ", " new ", " old "), 0, name.start()):
            before = _BEFORE.search(shadow, max(0, name.start() - _REACH), name.start())
            if before and (span := _code_or_token(text, shadow, before.start())):
                yield span
        reach = min(name.end() + _REACH, following.end() if following else len(text))
        if following and following.start() == name.end() + 1:
            continue
        if span := _value_beside(text, shadow, name):
            yield span
        other_subject = _OTHER_SUBJECT.search(shadow, name.end(), reach)
        for link in _LATER.finditer(shadow, name.end(), other_subject.start() if other_subject else reach + 30):
            if link.end() <= reach and (span := _code_or_token(text, shadow, link.end())):
                yield span


def _value_beside(text: str, shadow: str, name: re.Match[str]) -> tuple[int, int] | None:
    beside = _BESIDE.match(shadow, name.end())
    assert beside
    start, link = beside.end(), beside["link"]
    if _PLACEHOLDER.match(text, start) or (beside["owner"] and _OTHER_SUBJECT.search(beside["owner"])):
        return None
    if span := _code_or_token(text, shadow, start):
        return span
    if not name["password"]:
        return None
    if quoted := _QUOTED.match(shadow, start):
        return None if _is_remark(quoted[1].strip().partition(" ")[0]) else quoted.span(1)
    word = _TOKEN.match(text, start)
    if not link or not word or _is_remark(word[0].lower()):
        return None
    is_announced = link.endswith(":") and link.strip(" :")  # "My password is: ..."
    if is_announced or link.endswith("="):
        return ((is_announced and _PHRASE.match(text, start)) or word).span()
    return word.span() if _CLAUSE_END.match(shadow, word.end()) else None


def _code_or_token(text: str, shadow: str, start: int) -> tuple[int, int] | None:
    """The span of three digits or more, or of letters mixed with digits or symbols, if either starts here."""
    start += shadow.startswith(("'", '"', "“", "‘", "«", "「", "`"), start)
    if code := _CODE.match(shadow, start):
        is_date = shadow[start + 4 : start + 8 : 3] == "--"
        return None if is_date else code.span()
    token = _TOKEN.match(text, start)
    return (
        token.span() if token and _NOT_A_WORD.search(token[0]) and not _HARMLESS.fullmatch(token[0].lower()) else None
    )


def _is_remark(word: str) -> bool:
    return not any(map(str.isalpha, word)) or bool(_REMARK.fullmatch(word) or _HARMLESS.fullmatch(word))
