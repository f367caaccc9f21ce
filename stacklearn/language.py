"""Every sentence that a user reads passes through here, whole, with named placeholders."""

from collections.abc import Iterable
from functools import reduce
from gettext import NullTranslations, translation
from itertools import islice
from pathlib import Path

LOCALE = Path(__file__).with_name("locale")
LANGUAGES = ["en", *sorted(path.parents[1].name for path in LOCALE.glob("*/*/stacklearn.mo"))]
catalogue = NullTranslations()  # the current language; this one leaves the English as it is


def set_language(language: str) -> None:
    """Use this language, "en" or "ja", for the widgets, figures and messages made from now on.

    Names that programs rely on, such as those of a table's rows and columns, stay as they are.
    """
    global catalogue
    if language not in LANGUAGES:
        raise refusal(
            "There is no language {language!r}. There are {known}.",
            language=language,
            known=listed(map(repr, LANGUAGES)),
        )
    catalogue = translation("stacklearn", LOCALE, [language], fallback=language == "en")


def current() -> str:
    """The code of the language in use."""
    return catalogue.info().get("language", "en")


def _(message: str, /, **values: object) -> str:
    return catalogue.gettext(message).format(**values)


def ngettext(one: str, many: str, n: int, /, **values: object) -> str:
    """The message that suits the number `n`, which is also a placeholder."""
    return catalogue.ngettext(one, many, n).format(n=n, **values)


def if_any(one: str, many: str, n: int, /, **values: object) -> str:
    """As `ngettext`, but there is nothing to say about none."""
    return ngettext(one, many, n, **values) if n > 0 else ""


def refusal(message: str, /, **values: object) -> ValueError:
    """An error to raise. Its message names the cause and the way out."""
    return ValueError(_(message, **values))


def N_(message: str) -> str:
    """Marks a constant for the catalogue. `_` translates it when it is used."""
    return message


def listed(items: Iterable, most: int = 8) -> str:
    """Items in words: "1, 2 and 5"."""
    rest = iter(items)
    words = [str(item) for item in islice(rest, most)]
    if more := sum(1 for item in rest):
        words.append(_("{n:,} more", n=more))
    if len(words) < 2:
        return "".join(words)
    return _("{others} and {last}", others=_(", ").join(words[:-1]), last=words[-1])


def paragraph(*sentences: str) -> str:
    """Whole sentences, one after another. Empty ones are left out."""
    said = [sentence for sentence in sentences if sentence] or [""]
    return reduce(lambda first, then: _("{first} {then}", first=first, then=then), said)
