"""The names of columns, and the shapes of values, that a person or a secret is known by."""

import re
import unicodedata
from functools import lru_cache

from .roles import MEASURE, vocabulary, words

# Last in a name, these say that it holds a sort or a measure of something: email_status.
_SORTS = vocabulary(
    "status state type kind category class group segment tier level grade stage method mode "
    "channel source reason provider carrier brand network scheme domain format version flag "
    "verified valid confirmed enabled count length score rate amount total price limit balance "
    "country region province county city town district zip postcode currency language locale "
    "gender sex role title department team plan priority rating age year month size"
)
_THINGS = vocabulary(
    "product item sku brand model category company organization organisation org store shop "
    "vendor supplier country city town state region county district place location station "
    "airport airline school team club department job plan campaign event project service app "
    "table column file metric feature course drug species currency language channel warehouse"
)
_PEOPLE = vocabulary(
    "person people customer cust client patient user employee emp staff member student pupil "
    "teacher doctor physician nurse driver passenger guest tenant owner author assignee reporter "
    "reviewer approver requester manager supervisor contact applicant candidate recipient sender "
    "buyer payer payee beneficiary holder cardholder subscriber donor voter resident spouse "
    "mother father guardian kin salesperson rep kunde cliente paciente usuario insured claimant "
    "policyholder borrower attendee"
)
_OF_A_PERSON = _PEOPLE | vocabulary(
    "first last middle given family full maiden nick sur legal display screen real preferred f l"
)
_NAMES = vocabulary("name nm nom nombre nome naam navn namn")
_NUMBERS = vocabulary("id no nr num number code ref key uuid")
_NUMBERED = _PEOPLE | vocabulary(
    "card cc account acct bank national tax social security insurance licence license medical "
    "nhs identity personal session device cell"
)
_OF_FLAGS_AND_COUNTS = vocabulary("is has num n")
AMOUNTS = MEASURE | vocabulary("pay wage wages bonus fee debt loan")
_COORDINATES = vocabulary("lat latitude lon lng long longitude location coordinates gps")
SECRETS = vocabulary(
    "password passwd pwd passphrase passcode passwort kennwort contrasena senha wachtwoord "
    "motdepasse secret token apikey credential jwt otp pin cvv cvc salt cookie pass pw pswd psw "
    "psk passkey cred auth authorization authorisation bearer mfa totp mnemonic dsn"
)
# Secrets of two words, or run together with another word.
_SECRET_PHRASE = re.compile(
    "passw(or)?d|pwd|(db|user|smtp|admin|root)(pass|pw)( |$)|(access|auth|refresh)token"
    "|(api|access|secret|private|ssh|licen[cs]e|encryption|signing|session|master) ?key"
    "|clientsecret|(security|challenge) ?answer|conn(ection)? ?(str|ur[il])|webhook"
    "|(recovery|backup|reset|verification|access|security|seed) ?(code|phrase|key)"
)
# Last in a name, these say that it is about a secret and holds none: token_type.
_ABOUT = vocabulary(
    "status state type kind category class method mode reason result provider scheme format "
    "version flag verified valid enabled required count length size strength score rate ratio pct "
    "amount total price limit age days year month at on date time timestamp ts changed expires "
    "expiry expired fail failed attempts"
)
_PRIVATE = SECRETS | vocabulary(
    "surname forename fullname nickname username login initials signature vorname nachname prenom "
    "apellido cognome sobrenome voornaam achternaam fornavn etternavn efternamn nazwisko imie "
    "email mail courriel correo epost phone telephone tel mobile cellphone msisdn fax telefon "
    "telefono telefone telefoon celular handy whatsapp address addr street adresse adres "
    "anschrift strasse direccion indirizzo endereco ssn nino iban passport imei mrn cpf dni "
    "aadhaar bsn pesel personnummer dob birthday birthdate geburtsdatum geburtstag naissance "
    "nacimiento nascimento nascita geboortedatum ip ipv note comment remark memo feedback bio "
    "notiz notizen bemerkung kommentar commentaire comentario observaciones"
)
_TRAILING = _NUMBERS | vocabulary(
    "text value hash hashed encrypted raw line home work primary secondary old new"
)
# Found anywhere in a name whose words are run together.
_GLUED = re.compile(
    "(tele|cell|home|work|mobile)phone|phone(n[or]|num)|telefonn|address$|ipaddr|motdepasse"
    "|e?mailaddr|email$|dateofbirth|birthdate|creditcard$|socialsecurity|nextofkin"
)

# Patterns for text in lower case. Such a value is kept in, whatever its column.
IDENTIFYING = "|".join(
    (
        "[^ @]@[^ @]+[.][a-z]|://[^ /]+@|://[^ /]*:[^ ]+@",  # an e-mail address, a login in a URL
        '(pass(wor)?d?|pwd?|secret|token|key|sig|signature|auth|credentials?)( ?=|" ?:)',
        "(password|secret|token|authorization) ?:|bearer [^ ]{6}|^basic [^ ]+=$|-----begin ",
        "^[^0-9a-z]*[0-9]+,?[0-9]{3}[.][0-9]{1,2}( ?[^0-9 .]{1,3})?$",  # an amount, as text
        "[+][0-9][0-9 ().-]{7}|[0-9]{9}|[0-9]{3}[) .-]+[0-9]{2,4}[ .-][0-9]{3}",  # phone, SSN, card
        "^[(]?0[0-9]{1,4}[)]?[ /-][0-9]{3}[0-9 -]{3}|^[0-9]{3}-[0-9]{4}$|^([0-9]{2}[ .]){3}[0-9]",
        "^[a-z]{2}[0-9]{2} ?[a-z0-9]{4} ?[0-9]{4} ?[0-9]{3}|^[a-z]{2}[0-9]{6}[a-d]$",  # IBAN, NINO
        "(^|[^0-9.])([0-9]{1,3}[.]){3}[0-9]{1,3}([^0-9.]|$)",  # an IPv4 address
        "[0-9a-f]:[0-9a-f]*:[0-9a-f]*:[0-9a-f]*:|^[0-9a-f]{4}:[0-9a-f]*::?[0-9a-f]",  # IPv6, MAC
        "[0-9][.][0-9]{4,}, ?-?[0-9]+[.][0-9]{4}",  # a point on a map
        "[0-9a-f]{20}|[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-",  # a hash, a UUID
        "[0-9][a-z]+[0-9]+[a-z][a-z0-9]{8}|[a-z0-9]{32}",  # a random token
        "^((sk|pk|tok|gh[pos]|glpat|xox[a-z])[_-]|bearer |eyj|akia)[^ ]{12}|^[$][0-9a-z]+[$]",
        "^[0-9]+[a-z]?,? .* (st|street|rd|road|ave|avenue|lane|ln|drive|dr|blvd|boulevard|way"
        "|court|ct|place|close|terrace)([ ,.]|$)",
        "(stra[^ ]{1,2}e|str[.]|weg|gasse|platz|straat|laan|vej|veien|gata|gatan) [0-9]",
        "^[0-9]+,? (rue|avenue|boulevard) |^(via|calle|avenida|rua) .* [0-9]+",
    )
)
_CAPITAL, _SMALL = "[^ -@[-~]", "[^ -`{-~]"  # each with every letter beyond ASCII
_PART = f"{_CAPITAL}({_SMALL}+|{_CAPITAL}+)"  # Nowak or NOWAK
_WORD = f"({_CAPITAL}['.]?|Ma?c)?{_PART}(-{_PART})?"
_BETWEEN = f"({_WORD}[.]?|{_CAPITAL}[.]?|van|von|der|den|de|da|di|del|la|bin|al)"
FULL_NAME = f"^({_WORD}[.,]?|{_CAPITAL}[.]) ({_BETWEEN} )*({_WORD}|{_CAPITAL}[.])$"
ID_NUMBER = "^([a-z]{1,5}[ _/#-]?([0-9]{1,4}[/-])?|[0-9])[0-9]{4,}-?[a-z0-9]{0,2}$"  # lower case
PROSE = "^([^ ]+ ){8}|^([^ ]+ ){4,}[^ ]+[.!?]$"
# Removing this from a person's name, in lower case, leaves the given name.
BESIDE_GIVEN_NAME = "^ *(dr|mr|mrs|ms|prof)[.]? |^[^,]*, *|[ ._0-9-].*"
GIVEN_NAMES = vocabulary(
    "aaron abdul abigail adam adrian agnes ahmad ahmed aiko aisha akira alan albert alberto "
    "alejandro alex alexander alexandra ali alice alicia amanda amara amelia amina amir amit amy "
    "ana anders andre andrea andreas andrew angela anil anita ann anna anne anthony antonio arjun "
    "arthur ashley astrid barbara beatriz ben benjamin betty bjorn bob brandon brenda brian bruce "
    "bruno camille carl carla carlos carmen carol caroline catherine charles charlie chen chidi "
    "chloe chris christian christina christine christopher claire clara claudia cynthia dan "
    "daniel daniela dave david deborah deepak denise dennis diana diane diego dmitri donald donna "
    "dorothy douglas eduardo edward elena elizabeth ella ellen emeka emil emily emma eric erik "
    "erin ethan eva eve fatima felix fernando fiona francesca francesco francisco frank fred "
    "gabriel gary george giovanni giulia giuseppe grace greg gregory hana hannah hans harry "
    "hassan heather heidi helen henry hiroshi hugo ian ibrahim igor ines ingrid irene irina isaac "
    "isabel isabella ivan jack jacob james jane janet jason javier jean jeff jeffrey jennifer "
    "jeremy jessica jim joan joao joe johan john jonas jonathan jorge jose joseph joshua joyce "
    "juan judith judy julia julie justin karen karl kate katherine kathleen kelly kenji kenneth "
    "kevin kim kimberly klaus kofi kwame larry lars laura lauren leila lena leo liam linda lisa "
    "luca lucas lucia lucy luis luke manuel marco margaret maria marie mario mark marta martha "
    "martin mary mateo matthew maya megan mehmet mei melissa mia michael michelle miguel mike "
    "mohamed mohammed monica muhammad mustafa nadia nancy natalia natalie nathan ngozi nicholas "
    "nicolas nicole nina noah nora olga oliver olivia omar oscar pablo pamela paolo patricia "
    "patrick paul paula pedro peter philip pierre piotr priya rachel rafael rahul raj ravi "
    "raymond rebecca ricardo richard rita robert roberto roger ronald rosa ruth ryan sam samantha "
    "samuel sandra sanjay sara sarah scott sean sergei sharon simon sofia sophia sophie stefan "
    "stephanie stephen steve steven susan sven tariq teresa thomas tim timothy tom tomas tyler "
    "uma victor vikram vincent walter wei wendy william xavier yuki yusuf zainab zara zoe"
)
# First or last among capitalised words, these name a place, a firm or a thing.
THING_WORDS = (_SORTS | _THINGS | _PEOPLE) | vocabulary(
    "north south east west northern southern eastern western central new old san santa los las "
    "saint st fort port united republic island islands beach bay valley river lake park street "
    "road avenue square heights springs center centre america asia europe africa pacific inc ltd "
    "llc co corp gmbh bank university college hospital air airlines airways energy power gas oil "
    "in on not no non very high low medium small large full part self other first second standard "
    "basic premium free credit debit cash gift home office health food sales support data web "
    "mobile online direct social paid search email public private general light dark red blue"
)
THING_ENDINGS = "(tion|sion|ment|ness|ity|ics|ogy|ware|ies|ive|ous|able|ical|[a-z]{4}(ing|ed))( |$)"


@lru_cache(maxsize=8192)
def _words(name: str) -> tuple[str, ...]:
    """The name's words without accents or plurals. A glued 'custname' is cust, name."""
    plain = unicodedata.normalize("NFKD", name.replace("ß", "ss"))
    found: list[str] = []
    for word in words(re.sub("[\u0300-\u036f]", "", plain)):
        is_plural = word.endswith("s") and word[:-1] in _PRIVATE | _PEOPLE | _NAMES | _THINGS
        word = word[:-1] if is_plural else word
        tails = (t for t in _NAMES | _NUMBERS if word.endswith(t))
        tail = next((t for t in tails if word[: -len(t)] in _OF_A_PERSON | _NUMBERED), "")
        found += [word[: -len(tail)], tail] if tail else [word]
    return tuple(found)


def names_category(name: str) -> bool:
    """Whether the column's name promises labels of things: status, city, product_name."""
    parts = [word for word in _words(name) if word not in _NAMES and word != "code"]
    return bool(parts) and (parts[-1] in _SORTS | _THINGS or parts[0] in ("is", "has"))


def names_secret(name: str) -> bool:
    """Whether a secret is named anywhere in the name, and the column is not just about it."""
    parts = _words(name)
    is_named = not SECRETS.isdisjoint(parts) or _SECRET_PHRASE.search(" ".join(parts))
    return bool(is_named) and parts[-1] not in _ABOUT and parts[0] not in _OF_FLAGS_AND_COUNTS


def names_personal(name: str, table: str = "") -> bool:
    """Whether the column's name promises what a person is known by, or a secret."""
    parts = _words(name)
    if names_secret(name):
        return True
    if not parts or parts[-1] in _SORTS or parts[0] in _OF_FLAGS_AND_COUNTS:
        return False
    last, others = parts[-1], set(parts[:-1])
    if last in _NAMES:
        if not others:  # a bare name is a person's, unless its table is one of things
            return not names_category(re.sub("ies$", "y", re.sub(r"\.\w+$", "", table)))
        return parts[-2] in _OF_A_PERSON | _PRIVATE
    if last in _COORDINATES:
        return bool(others & (_PEOPLE | {"home", "residence"}))
    if last in _NUMBERS and others & _NUMBERED:
        return True
    head = next((word for word in reversed(parts) if word not in _TRAILING), last)
    is_birth = not {"birth", "born"}.isdisjoint(parts) and last in ("date", "birth", "born", "on")
    is_doer = bool(others) and (last == "by" or parts[-2:] == ("assigned", "to"))
    is_named = head in _PRIVATE or (last in _PEOPLE and "per" not in others)
    return is_named or is_birth or is_doer or bool(_GLUED.search("".join(parts)))
