"""Ed25519 keys, and values that carry a signature.

Checking signatures is most of the work of following a game. libsodium does it in 60% of the time that OpenSSL takes.
"""

import hmac
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from nacl.bindings import crypto_sign, crypto_sign_open, crypto_sign_seed_keypair
from nacl.exceptions import BadSignatureError

from p2pgame_protocol.wire import Key, Malformed, Packed, domain, pack

KEY_SIZE = 32
SIGNATURE_SIZE = 64

_P = 2**255 - 19
_D = -121665 * pow(121666, -1, _P)


class Authored(Packed, frozen=True):
    signer: Key


Body = TypeVar("Body", bound=Authored)


class Signed(NamedTuple, Generic[Body]):
    """A body beside the bytes that it came in. Only those bytes are ever hashed, stored or passed on."""

    raw: bytes
    body: Body

    @property
    def content(self) -> bytes:
        return self.raw[SIGNATURE_SIZE:]


class Identity:
    """One node's key for one game. Its seed is the only secret that the node has to keep."""

    def __init__(self, seed: bytes) -> None:
        self.seed = seed
        self.key, self._signing_key = crypto_sign_seed_keypair(seed)

    def sign(self, tag: str, content: bytes) -> bytes:
        return crypto_sign(domain(tag) + content, self._signing_key)[:SIGNATURE_SIZE]

    def seal(self, tag: str, body: Body) -> Signed[Body]:
        content = pack(body)
        return Signed(self.sign(tag, content) + content, body)

    def secret(self, slot: bytes) -> bytes:
        """The secret committed to in a slot. It is derived, so no crash can lose it."""
        return hmac.digest(self.seed, domain("secret") + slot, "sha256")


def check_key(key: bytes) -> None:
    """Refuses a key of small order, since anyone can sign for one."""
    y = int.from_bytes(key, "little") % 2**255
    if y * (y**2 - 1) * (_D * y**4 + 2 * y**2 - 1) % _P == 0:  # order 4; order 1 or 2; order 8
        raise Malformed("a key of small order")


def check_signature(key: bytes, tag: str, content: bytes, signature: bytes) -> None:
    if len(key) != KEY_SIZE or len(signature) != SIGNATURE_SIZE:
        raise Malformed("a signature is wrong")
    try:
        crypto_sign_open(signature + domain(tag) + content, key)
    except BadSignatureError:
        raise Malformed("a signature is wrong") from None


def unseal(raw: bytes, tag: str, read: Callable[[bytes], Body]) -> Signed[Body]:
    content = raw[SIGNATURE_SIZE:]
    body = read(content)
    check_signature(body.signer, tag, content, raw[:SIGNATURE_SIZE])
    return Signed(raw, body)
