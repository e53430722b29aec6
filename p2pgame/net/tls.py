"""The TLS settings of a node that listens."""

import os
import ssl
import tempfile
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, Encoding, PrivateFormat

from p2pgame.net.certificate import certificate_of
from p2pgame_protocol.keys import Identity


def listening_context(identity: Identity, scratch: Path) -> ssl.SSLContext:
    """Makes a listener's context. `ssl` reads keys only from files, so the key is briefly in `scratch`, encrypted."""
    private = Ed25519PrivateKey.from_private_bytes(identity.seed)
    certificate = ssl.DER_cert_to_PEM_cert(certificate_of(identity.key, private.sign))
    password = os.urandom(32).hex().encode()
    key = private.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, BestAvailableEncryption(password))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.num_tickets = 0
    # A virus scanner may keep the file from being deleted. It is useless without the password, which is never stored.
    with tempfile.TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder:
        file = Path(folder, "link.pem")
        file.write_bytes(key + certificate.encode())
        context.load_cert_chain(file, password=password)
    return context
