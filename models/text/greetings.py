"""How people say hello, and to whom."""

HELLO_WORDS = "hi|hey|hello|hiya|howdy|greetings|hola|bonjour|bonsoir|salut|hallo|ciao|buongiorno|привет|здравствуйте"
HELLO = (
    rf"{HELLO_WORDS}|h+i+|he+y+a?|hel+o+|yo|dear|(?:good )?(?:morning|afternoon|evening)|good day"
    r"|to whom it may concern|how are you(?: doing| today)?|(?:is )?any(?:one|body) (?:there|here)|are you there"
    r"|guten (?:tag|morgen|abend)|sehr geehrte[rs]?|liebe[rs]?|beste|estimad[oa]s?|buenas(?: tardes| noches)?"
    r"|buenos d[ií]as|ol[aá]|oi|bom dia|boa tarde|你好|您好|こんにちは|안녕하세요"
)
ADDRESSEE = (
    r"there|all|everyone|folks|guys|again|team|support|customer|services?|care|help ?desk|bank|bot|sirs?|madam|or|and"
    r"|damen|und|herren"
)
