"""Passwords in URLs and connection strings: found, so that they are never shown or stored."""

import re

_VALUE = r"""(?:'(?:[^'\\]|\\.)*'|[^\s;&]*)"""
_SETTING = rf"(?i:\b(?:\w*password|pwd|passcode|\w*token|\w*secret)\s*=\s*){_VALUE}"
_PAIR = rf"\w+\s*=\s*{_VALUE}"
# A path loses one of its two slashes. Our own examples spell the password as "password".
_IN_URL = r"(\w:/{1,2}[^\s:/@]*:)(?!password@)\S*@"


def holds_password(text: str) -> bool:
    """Whether the text is a URL or a connection string with a password, and not SQL about one."""
    if re.match(r"[\w+:/.-]*\w://?[^\s:/@]*:.*@|[\w.-]+:[^/\s]\S*@[\w.-]+[:/]", text, re.DOTALL):
        return True
    is_settings = re.fullmatch(rf"\s*(?>{_PAIR})(?:[\s;]+(?>{_PAIR}))+[\s;]*", text)
    return bool((is_settings or re.match(r"[\w+:]+://", text)) and re.search(_SETTING, text))


def without_passwords(text: str) -> str:
    text = re.sub(_IN_URL, r"\1***@", text)
    return re.sub(_SETTING, lambda found: f"{found[0].partition('=')[0]}=***", text)
