"""The listener's TLS certificate. It carries the node's Ed25519 key, and nothing else in it matters."""

from collections.abc import Callable

from p2pgame_protocol.keys import KEY_SIZE, SIGNATURE_SIZE, check_key
from p2pgame_protocol.wire import Malformed

# Every certificate is the same X.509 structure but for its key and its signature. So a stranger's is compared with
# these bytes, and never parsed.
_HEADER = bytes.fromhex("3081d2")
_ED25519 = bytes.fromhex("300506032b6570")
_NAME = bytes.fromhex("30123110300e06035504030c07") + b"p2pgame"
_BEFORE_KEY = b"".join(
    [
        bytes.fromhex("308185 a003020102 020101"),  # Version 3, and serial number 1.
        _ED25519,
        _NAME,  # The issuer.
        b"\x30\x20\x17\x0d200101000000Z\x18\x0f21200101000000Z",  # It is valid from 2020 to 2120.
        _NAME,  # The subject.
        b"\x30\x2a" + _ED25519 + b"\x03\x21\x00",
    ]
)
_BEFORE_SIGNATURE = _ED25519 + b"\x03\x41\x00"


def certificate_of(key: bytes, sign: Callable[[bytes], bytes]) -> bytes:
    """Returns a key's self-signed certificate, in DER."""
    signed = _BEFORE_KEY + key
    return _HEADER + signed + _BEFORE_SIGNATURE + sign(signed)


def key_in(certificate: bytes) -> bytes:
    """Returns the key in a node's certificate, or raises Malformed. TLS has shown that the peer holds that key."""
    start = len(_HEADER + _BEFORE_KEY)
    key = certificate[start : start + KEY_SIZE]
    if certificate[:-SIGNATURE_SIZE] != _HEADER + _BEFORE_KEY + key + _BEFORE_SIGNATURE:
        raise Malformed("the certificate is not a node's")
    check_key(key)
    return key
