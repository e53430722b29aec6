import os
from datetime import datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding

from p2pgame.net.certificate import certificate_of, key_in
from p2pgame_protocol.keys import Identity
from p2pgame_protocol.wire import Malformed

IDENTITY = Identity(os.urandom(32))
PRIVATE = Ed25519PrivateKey.from_private_bytes(IDENTITY.seed)
CERTIFICATE = certificate_of(IDENTITY.key, PRIVATE.sign)


def built_by_library(common_name):
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, common_name)])
    builder = x509.CertificateBuilder(name, name, PRIVATE.public_key(), 1, datetime(2020, 1, 1), datetime(2120, 1, 1))
    return builder.sign(PRIVATE, None).public_bytes(Encoding.DER)


def test_a_certificate_is_the_one_that_an_x509_library_makes():
    assert built_by_library("p2pgame") == CERTIFICATE
    assert key_in(CERTIFICATE) == IDENTITY.key


def test_any_other_form_is_refused():
    for other in (b"", CERTIFICATE[:-1], CERTIFICATE + b"\0", built_by_library("someone else")):
        with pytest.raises(Malformed):
            key_in(other)
