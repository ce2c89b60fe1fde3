"""When two labels are the same thing: by spelling, or by a small general vocabulary."""

import json
import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from .roles import vocabulary

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
ANSWERS = {word: g[0] for g in map(str.split, ("yes y true t 1", "no n false f 0")) for word in g}
_SEXES = "male m man|female f woman"
_UNITS = (
    "kg kgs kilogram kilograms|lb lbs pound pounds"
    "|oz ounce ounces|km kilometre kilometer|cm centimetre centimeter|hr hrs hour hours"
    "|ea each|pc pcs piece pieces|usd dollar dollars|eur euro euros"
)
CODE_LENGTH = 3  # letters; a word this short may be a code, as of a country or a currency
_COUNTRY_ALIASES = {"uk": "GB", "greatbritain": "GB", "russia": "RU", "turkey": "TR", "uae": "AE"}
# Words that are often cut short, in addresses and company names.
_SHORT_WORDS = dict(
    pair.split("=")
    for pair in vocabulary(
        "n=north s=south e=east w=west st=street rd=road ave=avenue blvd=boulevard mt=mount "
        "ft=fort twp=township dept=department intl=international univ=university saint=street "
        "mgr=manager mgmt=management govt=government assn=association natl=national"
    )
)
_LEGAL_FORMS = vocabulary(
    "inc incorporated ltd limited llc llp plc co corp corporation company gmbh pty"
)
REGIONS = vocabulary("eu emea apac latam sa af as oc anz europe asia")
US_STATES = vocabulary(
    "al ak az ar ca co ct de dc fl ga hi id il in ia ks ky la me md ma mi mn ms mo mt ne nv nh nj "
    "nm ny nc nd oh ok or pa ri sc sd tn tx ut vt va wa wv wi wy pr"
)

# Kept: what stands between digits, a sign or point before a digit, a sign at either end.
_PUNCTUATION = re.compile(
    r"(?P<kept>(?<=\d)\s*[.,:/_-]\s*(?=\d)|(?<=\d)\s(?=\d)|(?<![^\W\d_])[-.](?=\d)|^-|-$)"
    r"|[\s.,:;/_'’\"()-]"
)


def normalised(label: str) -> str:
    """Without case, accents, spaces and punctuation. Signs, decimal points and comparators stay."""
    letters = unicodedata.normalize("NFKD", label.strip().casefold())
    plain = re.sub("[\u0300-\u036f]", "", letters) if re.search("[a-z]{3}", letters) else letters
    return _PUNCTUATION.sub(
        lambda match: (match["kept"] and (match["kept"].strip() or " ")) or "", plain
    )


def label_words(label: str) -> list[str]:
    return re.findall(r"[^\W_]+|[<>=+%#$]", label.casefold())


def spelt_out(label: str) -> tuple[str, ...]:
    """The words of a name, with the usual short forms made long and a legal form left off."""
    parts = label_words(label)
    while len(parts) > 1 and parts[-1] in _LEGAL_FORMS:
        parts.pop()
    if len(parts) == 1 or all(len(part) <= CODE_LENGTH for part in parts):
        return tuple(parts)
    return tuple(_SHORT_WORDS.get(part, part) for part in parts)


@cache
def everyday_words() -> list[dict[str, str]]:
    """Vocabularies, each from a normalised label to what it means."""
    calendars = [
        {name[:length]: name for name in names.split() for length in (3, 4, 9)}
        for names in (_MONTHS, _WEEKDAYS)
    ]
    kinds = (map(str.split, kind.split("|")) for kind in (_SEXES, _UNITS))
    return [*calendars, ANSWERS, *({word: g[0] for g in kind for word in g} for kind in kinds)]


def _iso(standard: str) -> list[dict[str, str]]:
    """pycountry's list as it is stored, which loads in a tenth of the time of its objects."""
    from pycountry import DATABASE_DIR

    stored = Path(DATABASE_DIR, f"iso{standard}.json").read_bytes()
    entries: list[dict[str, str]] = json.loads(stored)[standard]
    return entries


def _by_name(entries: Iterable[dict[str, str]], code: str, *spellings: str) -> dict[str, str]:
    return {
        normalised(entry[spelling]): entry[code]
        for entry in entries
        for spelling in spellings
        if spelling in entry
    }


@cache
def countries() -> dict[str, str]:
    spellings = ("alpha_2", "alpha_3", "name", "common_name", "official_name")
    return dict(_COUNTRY_ALIASES) | _by_name(_iso("3166-1"), "alpha_2", *spellings)


@cache
def languages() -> dict[str, str]:
    major = (language for language in _iso("639-3") if "alpha_2" in language)
    return _by_name(major, "alpha_3", "alpha_2", "alpha_3", "bibliographic", "name")


@cache
def states() -> dict[str, str]:
    known = (state for state in _iso("3166-2") if state["code"][:2] in ("AU", "CA", "US"))
    return _by_name(
        ({**state, "short": state["code"][3:]} for state in known), "code", "name", "short"
    )
