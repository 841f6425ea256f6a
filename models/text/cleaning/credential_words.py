"""The words with which people speak of PINs and passwords, in lower case. Each constant is a pattern."""

PASSWORDS = (
    "password|passwords|passwd|pasword|pass word|passphrase|passcode|pass code|pwd|pw|memorable word|security answer"
    "|passwort|kennwort|mot de passe|mdp|contraseña|contrasena|clave|senha|palavra-passe|wachtwoord|lösenord|passord"
    "|adgangskode|salasana|hasło|haslo|heslo|şifre|şifrem|parola|parolam|kata sandi|mật khẩu|пароль|पासवर्ड"
    "|كلمة المرور|كلمة السر"
)
CODES = (
    "pin|pins|pincode|pinnumber|mpin|tpin|puk|cvv|cvc|csc|otp|ssn|security code|security number|verification code"
    "|access code|secret code|one-time code|geheimzahl|prüfnummer|sicherheitscode|code secret|code confidentiel"
    "|cryptogramme|nip|código de seguridad|código de segurança|codice di sicurezza|pinkod|пин|пін|पिन"
    "|الرقم السري|رمز السري|my pass"
)
"""Names of secrets that always hold digits."""
UNSPACED_PASSWORDS = "密码|密碼|口令|验证码|驗證碼|安全码|パスワード|暗証番号|セキュリティコード|비밀번호|비번|รหัสผ่าน"

QUALIFIER = r"(?:number|no\b\.?|num|nr\.?|code|nummer|код|码|コード|번호)(?![a-z])|#(?=[ \d])"
IS = r"(?:is|was|['’]s|ist|war|lautet|est|c['’]est|es|era|é|è|är|er|jest|это|adalah|là|هي|هو)(?![^\s:=,.])"
SIGN = r"[:=：＝]|[-–—=]>?(?= )|是|为|為|は|が|는|은|คือ"
LEADS_TO = (
    r"(?:(?<!up )to|from(?! 20[0-3]\d)|as|be|or|not|its|either|try|like|now|still|just|u[hm]"
    r"|auf|zu|en|para|por|на|oder|ou|o|a)(?= )"
)
OTHER_SUBJECT = (
    r"\b(?:amount|balance|limit|fees?|charge|price|cost|total|year|date|time|error|status|order|ticket|ref|model"
    r"|version|port\b|id\b|user ?name|flight|room|end(?:s|ing)|(?:account|card) n[uo]"
    r"|phone|send|pay|transfer|withdraw)|\n\n"
)
"""After one of these, a number is no longer the PIN: "my PIN is blocked and the balance is 1500"."""

UNIT = r"%|(?:times|attempts|tries|char\w*|digits?|days?|hours?|min\w*|seconds?|bits?|errors?|[ap]m)\b"
HARMLESS = (
    r"(?:md5|sha-?\d+|aes-?\d*|base64|utf-?\d+|2fa|oauth2|wpa2|[a-z]?\d{1,2}(?:[a-z]{1,2}|-[a-z]+)?|[\d.,:/-]+[ap]?m?"
    r"|[$£€¥₹][\d.,]+|\d+[$£€¥₹%]|(?:windows|win|ios|android|office|iphone|ps)\d+|[*x•]{3,}|\w+\(.*)!*"
)
"""Mixes of letters and digits that are no password: algorithms, counts, times, prices, products and calls."""
CLAUSE_END = (
    r"[.,;!)\n\u3000-\uffef]|$| (?:and|but|so|for|please|pls|help|can|could|i|it|if|why|how|what|thanks"
    r"|und|aber|et|mais|y|pero|e|mas|ma)\b"
)
REMARK = (
    r"(?:\w{2,}ed|\w{4,}ing|\w{5,}ly|\w{3,}(?:[ai]ble|less|ful|ive|ous|ory|ary|case)|\w+n['’]?t"
    r"|(?:un|in)(?:kn|val|cor|com|sec|saf|acc|cl|us)\w+|being|going|only|really|anymore|one|all|either|else|today"
    r"|shorter|longer|overdue|tough|crap|garbage|trash|junk|fake|lame|stupid|weird|faulty|void|stale|current|similar"
    r"|log-?in|sign-?in|work|continue|access|unlock|proceed|neu|alt|kaputt|nuev[ao]|nov[ao]|nouveau|nuov[ao]|mal[ao]?"
    r"|not?|never|too|very|so|the|an?|my|your?|his|her|their|this|that|it|i|is|in|on|at|for|to|and|or|but|also|now|just"
    r"|still|always|again|what|how|why|where|when|which|can|cannot|please|help|here|there|yes|none|null|nil|true|false"
    r"|wrong|right|correct|valid|ok|okay|fine|good|bad|weak|strong|long|short|old|new|same|different|simple|easy|hard"
    r"|lost|gone|stolen|forgot|forgotten|broken|frozen|hidden|known|shown|taken|given|written|stuck|dead|out|off|down"
    r"|up|due|sent|set|reset|change|update|recovery|issue|problem|error|question|request|urgent|link|policy|empty|blank"
    r"|safe|secure|private|public|mine|case|plain|complex|enough|ready|done|default|optional|numeric|obsolete|rubbish"
    r"|nicht|falsch|richtig|korrekt|weg|(?:un)?gültig|(?:un)?sicher|leer|vergessen|verloren|(?:ab)?ge\w+(?:t|en)"
    r"|\w+iert|pas|faux|bon|perdu|oublié|\w{4,}ée?|in(?:correct|corret|v[aá]lid)\w*|corr?ec?t[ao]|v[aá]lid[aeo]"
    r"|\w{3,}(?:ad[ao]|id[ao]|at[ao]|ut[ao])|erron\w+|errónea|segur[ao]|débil|fraca|faible|não|non|niet|fout|onjuist"
    r"|ver\w+en|kwijt|fel|salah|sai|не\w*|\w+(?:ный|ан|ен|ёк|ыт|ел)|nie\w*|błędne|yanlış|hatalı|خاطئة|غير|خطأ)(?!\w)"
)
"""What people say of a password where they might have said the password itself: "my password is wrong"."""
