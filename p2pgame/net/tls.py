"""TLS 1.3 in which the listener's certificate carries its Ed25519 key, and nothing else in it matters."""

import os
import ssl
import tempfile
from datetime import datetime
from functools import cache
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, Encoding, PrivateFormat

from p2pgame_protocol.keys import Identity, public_key
from p2pgame_protocol.wire import Malformed


def listening_context(identity: Identity, scratch: Path) -> ssl.SSLContext:
    """Makes a listener's context. `ssl` reads keys only from files, so the key is briefly in `scratch`, encrypted."""
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "p2pgame")])
    builder = (
        x509.CertificateBuilder()
        .subject_name(name)
        .issuer_name(name)
        .public_key(identity.private.public_key())
        .serial_number(1)
        .not_valid_before(datetime(2020, 1, 1))
        .not_valid_after(datetime(2120, 1, 1))
    )
    password = os.urandom(32).hex().encode()
    key = identity.private.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, BestAvailableEncryption(password))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.num_tickets = 0
    # A virus scanner may keep the file from being deleted. It is useless without the password, which is never stored.
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
        file = Path(folder, "link.pem")
        file.write_bytes(key + builder.sign(identity.private, None).public_bytes(Encoding.PEM))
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


def key_in(certificate: bytes | None) -> bytes:
    """Returns the Ed25519 key in a certificate, or raises Malformed."""
    try:
        key = x509.load_der_x509_certificate(certificate or b"").public_key()
    except (ValueError, UnsupportedAlgorithm, x509.InvalidVersion):
        raise Malformed("the certificate cannot be read") from None
    if not isinstance(key, Ed25519PublicKey):
        raise Malformed("the certificate has no Ed25519 key")
    return public_key(key.public_bytes_raw()).public_bytes_raw()
