"""Reading through markup, quotations and replies without losing the way back to the user's offsets."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

_SURROGATE = re.compile("[\ud800-\udfff]")
_MARKUP = re.compile(
    r"&(?:amp;)?(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,8});"
    r"|</?(?i:a|b|i|u|p|br|em|li|ul|ol|div|span|strong|img|font)(?:\s+[\w-]+=[^<>]{0,300})?\s?/?>"
)

_BREAK = re.compile(r"<br\s?/?>|</?p>", re.I)
_ADDRESS = (
    r"(?:(?i:https?:(?://|&#x2F;))|(?<![\w.])(?i:www)\."
    r"|(?<![\w./@-])(?:[a-z0-9-]{1,63}\.){1,4}[a-z]{2,6}/(?=\w+[-/?]))"
    r"(?:[\wÀ-ɏ~:/?#@$&*+=%.;!\\-]|,(?=[\d-])|['|](?=\w)|\([\w-]*\))*[\w/=]"
)
# ASCII only, because Chinese text follows an address without a space.
_LINK = re.compile(rf"""\[url=[^\]\s]{{1,2000}}\]|\[/url\]|(?<=href=["'])[^"'\s]{{1,2000}}|{_ADDRESS}""", re.ASCII)
_MARKDOWN_LINK = re.compile(r"(\[)[^\[\]\n]{1,300}(\]\((?:https?:)?/[^\s()]{1,2000}\))")
_WITHDRAWN = re.compile(
    r"\[(strike|s|del)\].{0,5000}?\[/\1\]"
    r"|(?:<|&lt;)(s|del|strike|q|blockquote)(?:\s[^<>]{0,300})?(?:>|&gt;)"
    r"(?:(?!<\2>).){0,5000}?(?:<|&lt;)/\2(?:>|&gt;)"
    r"|<span [^<>]{0,200}line-through[^<>]{0,200}>[^<]{0,5000}</span>"
    # Tildes right after a Chinese word are a flourish, as in 好用~~.
    r"|(?<![~\u3000-\uffef])~~[^\s~](?:[^~\n]|\n(?!\s)){0,2000}(?<!\s)~~(?!~)"
    r"|(?:.[\u0335\u0336]){2,}"
    r"|\b(?:you|op|someone|people|reviews?|ads?) (?:said|says?|wrote|claim(?:s|ed)?)[:,]? [\"“][^\"”\n]{1,500}[\"”]",
    re.IGNORECASE | re.DOTALL,
)
_FORUM_QUOTE = re.compile(r"\[(/?)quote(?:[= ][^\]\n]{0,200})?\]", re.IGNORECASE)

_SELLER = (
    r"(?:developer|dev|owner|seller|vendor|merchant|management|manager|company|business|store|shop|hotel|host|brand"
    r"|manufacturer|property|restaurant|official|desarrollador|propietario|vendedor|empresa|tienda|desenvolvedor"
    r"|proprietário|loja|développeur|propriétaire|vendeur|marchand|établissement|entwickler|inhaber|verkäufer|händler"
    r"|hersteller|sviluppatore|proprietario|venditore)s?"
)
_ANSWER = r"(?:response|reply|answer|respuesta|resposta|réponse|antwort|risposta)"
_ANSWERED = r"(?:has )?(?:replied|responded)"
_WHEN = r"(?:,? (?:on |- |\()?[\w ,./-]{0,20}\d[\w ,./@-]{0,20}(?::\d\d ?[apAP]?[mM]?)?\)?)?"
_COMPANY_VOICE = (
    r"(?i:hi|hello|hey|dear|thanks?|sorry|we|hallo|liebe[rs]?|vielen|wir|hola|gracias|olá|obrigad[oa]|bonjour|merci"
    r"|nous)\b"
)
_REPLY = re.compile(
    # A label begins a line or a sentence. Elsewhere both it and the reply have a capital.
    r"(?:(?:^|(?<=[.!?|\n\r。！？])|(?<=  ))[ \t*\[(#>—-]{0,6}|(?<![\w'’])(?<![Tt]he )"
    r"(?=[A-Z][^:\n]{0,60}:(?:</\w+>)?[\s*]{0,9}[A-Z]))(?:"
    rf"(?i:(?:business |app |a )?{_SELLER}(?:['’]s?)?[ -]?(?:{_ANSWER}|{_ANSWERED}(?!: (?-i:[a-z])))"
    rf"|(?:{_ANSWER}|comment) (?:from|by|del?|dello|d[oau]|de la|vom|des) (?:the |l['’])?(?:business )?{_SELLER})"
    r"|(?:Response|Reply) from (?!(?i:support|customer|tech|help))[A-Z][\w&.'-]*,?(?: (?:[A-Z][\w&.'-]*,?|at)){0,8}"
    rf")(?: \w+ \w+ ago\b|{_WHEN}(?:[*)]{{0,2}}(?:</\w+>)?\s?[:：\r\n]|\]| [,–-] (?=[A-Z])))"
    # Under any other name, a reply is known by its first word.
    rf"|(?<=\n)[ \t*]*(?!(?i:my|their|customer)\b)(?:[\w&'’-]{{1,40}} ){{0,2}}(?i:{_ANSWER}|{_ANSWERED})"
    rf"(?: (?:from|by|de|von) [^:\n]{{1,60}})?\s?[:\n]\s*(?={_COMPANY_VOICE})"
    r"|[【\[]?(?:开发者|開發者|商家|卖家|賣家|掌柜|店家|酒店|官方)(?:回复|回覆|回應)[:：】\]]"
)
_MAY_HOLD_REPLY = re.compile(rf"{_ANSWER}|comment|replied|responded|回", re.IGNORECASE)
# After such a label, these begin the reviewer's opinion of the replies: "Developer response: none".
_ABOUT_THE_REPLY = re.compile(
    r"\s*(?:(?:none|nothing|never|zero|nil|n/a|still none|no (?:reply|response|answer|help)|non-?existent|silence"
    r"|(?:very |too )?(?:slow|fast|quick|good|great|excellent|poor|bad|awful|terrible|rude|useless))"
    r"\b(?:\s*(?:[.,;!(\n-]|$)| (?:and|but|at all|so far|yet|after)\b)|\d+ ?/ ?\d+|(?:much |far |way )?\w+er than)",
    re.IGNORECASE,
)
_QUOTED_REPLY = re.compile(r'\s*["“「][^"”」]*["”」]')
_REVIEWER_AGAIN = re.compile(
    r"(?:^|(?<=[.!?] ))[ \t*]*(?:update|edit|my (?:reply|response))\b[^:\n]{0,25}:|追评", re.I | re.M
)
_QUOTE_SIGN = r"[ \t]*(?:[>＞]|&(?:amp;)?gt;)"
_BLOCK_QUOTE = re.compile(rf"(?:^{_QUOTE_SIGN}(?!{_QUOTE_SIGN}{_QUOTE_SIGN}|[=<_.]).*\n?)+", re.MULTILINE)
_INTRODUCES_QUOTE = re.compile(r"(?:[.!?:。！？]|\n\s*\n)\s*\Z")
_HEADING = re.compile(r"(?:^|\n)\W*(?:\w+ )?\w*(?<!wrote)(?<!said)(?<!says)(?<!writes):\W*\Z")


def without_surrogates(text: str) -> str:
    """`text` at the same length, with lone surrogates (which compiled libraries refuse) replaced."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


@dataclass(frozen=True, slots=True)
class Plain:
    """A text as a reader sees it. `origins[i]` is where character `i` began; None where nothing moved."""

    text: str
    origins: list[int] | None = None

    def origin(self, offset: int) -> int:
        return offset if self.origins is None else self.origins[offset]


def plain(source: str) -> Plain:
    """Decode entities and turn formatting tags into spaces."""
    source = without_surrogates(source)
    if "&" not in source and "<" not in source:
        return Plain(source)
    pieces: list[str] = []
    origins: list[int] = []
    done = 0
    for match in _MARKUP.finditer(source):
        shown = " " if match[0][0] == "<" else html.unescape(html.unescape(match[0]))
        if len(shown) == 1:
            pieces += source[done : match.start()], shown
            origins += range(done, match.start() + 1)
            done = match.end()
    origins += range(done, len(source) + 1)
    return Plain("".join(pieces) + source[done:], origins)


def own_words(text: str) -> str:
    """`text` at the same length, with spaces in place of what is not the reviewer's verdict. Line breaks stay.

    That is a link's address, struck-out words, a quotation, and a company's labelled reply.
    """
    lined = _BREAK.sub(lambda tag: "\n".rjust(len(tag[0])), text) if "<" in text else text
    spans = [match.span() for pattern in (_LINK, _WITHDRAWN) for match in pattern.finditer(text)]
    spans += [link.span(part) for link in _MARKDOWN_LINK.finditer(text) for part in (1, 2)]
    spans += [*_replies(lined), *_block_quotes(lined), *_forum_quotes(text)]
    if not spans:
        return text
    chars = list(text)
    for start, end in spans:
        chars[start:end] = (char if char in "\r\n" else " " for char in text[start:end])
    return "".join(chars)


def _replies(text: str) -> Iterator[tuple[int, int]]:
    """A reply runs from its label to its closing quotation mark, the reviewer's next update or the end."""
    end = 0
    for label in _REPLY.finditer(text) if _MAY_HOLD_REPLY.search(text) else ():
        if label.start() < end or _ABOUT_THE_REPLY.match(text, label.end()):
            continue
        if quoted := _QUOTED_REPLY.match(text, label.end()):
            end = quoted.end()
        else:
            again = _REVIEWER_AGAIN.search(text, label.end())
            end = again.start() if again else len(text)
        yield label.end() - len(label[0].lstrip()), end


def _forum_quotes(text: str) -> Iterator[tuple[int, int]]:
    """From each [quote] to its [/quote]. They may be nested."""
    starts = []
    for tag in _FORUM_QUOTE.finditer(text):
        if not tag[1]:
            starts.append(tag.start())
        elif len(starts) == 1:
            yield starts.pop(), tag.end()
        elif starts:
            starts.pop()


def _block_quotes(text: str) -> Iterator[tuple[int, int]]:
    """Lines that begin with ">", unless the sign means "better than" or marks the items of a list."""
    for block in _BLOCK_QUOTE.finditer(text):
        before, after = text[max(0, block.start() - 100) : block.start()], text[block.end() : block.end() + 100]
        lines = [words for line in block[0].splitlines() if (words := line.replace("&gt;", "").strip("> \t"))]
        is_list = len(lines) > 2 and not any(line.endswith((".", "?", "。")) for line in lines)
        is_a_name = len(lines) == 1 and lines[0].isascii() and len(lines[0].split()) < 3
        stands_apart = _INTRODUCES_QUOTE.search(before) if before.strip() else after.strip()
        if stands_apart and not (is_list or is_a_name or _HEADING.search(before)):
            yield block.span()
