"""TLS 1.3 in which the listener's certificate carries its Ed25519 key, and nothing else in it matters."""

import os
import ssl
import tempfile
from functools import cache
from pathlib import Path

from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, Encoding, PrivateFormat

from p2pgame_protocol.keys import KEY_SIZE, SIGNATURE_SIZE, Identity, check_key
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


def certificate_of(identity: Identity) -> bytes:
    """Returns the node's self-signed certificate, in DER."""
    signed = _BEFORE_KEY + identity.key
    return _HEADER + signed + _BEFORE_SIGNATURE + identity.private.sign(signed)


def key_in(certificate: bytes) -> bytes:
    """Returns the key in a node's certificate, or raises Malformed. TLS has shown that the peer holds that key."""
    start = len(_HEADER + _BEFORE_KEY)
    key = certificate[start : start + KEY_SIZE]
    if certificate[:-SIGNATURE_SIZE] != _HEADER + _BEFORE_KEY + key + _BEFORE_SIGNATURE:
        raise Malformed("the certificate is not a node's")
    check_key(key)
    return key


def listening_context(identity: Identity, scratch: Path) -> ssl.SSLContext:
    """Makes a listener's context. `ssl` reads keys only from files, so the key is briefly in `scratch`, encrypted."""
    password = os.urandom(32).hex().encode()
    key = identity.private.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, BestAvailableEncryption(password))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.num_tickets = 0
    # A virus scanner may keep the file from being deleted. It is useless without the password, which is never stored.
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
        file = Path(folder, "link.pem")
        file.write_bytes(key + ssl.DER_cert_to_PEM_cert(certificate_of(identity)).encode())
        context.load_cert_chain(file, password=password)
    return context


@cache
def dialing_context() -> ssl.SSLContext:
    """No authority vouches for a node. The dialer compares `key_in` with the key that it wants."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context
