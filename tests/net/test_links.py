import asyncio
import os
import socket
import ssl
from contextlib import suppress
from unittest.mock import Mock, patch

import pytest

from p2pgame.cli.runtime.network import new_runner
from p2pgame.net import connections, tls
from p2pgame.net.interfaces import Interfaces
from p2pgame.net.mesh import Mesh
from p2pgame.net.stream import MAX_UNSENT
from p2pgame.node.frames import Address
from p2pgame_protocol.handshake import Version, read_version
from p2pgame_protocol.keys import Identity
from p2pgame_protocol.wire import pack, u32


def run(work):
    with new_runner() as runner:
        runner.run(work)


async def both_ends(scratch):
    interfaces, listener, dialer = Interfaces(["127.0.0.1"]), Identity(os.urandom(32)), Identity(os.urandom(32))

    async def accept():
        sock, host = await connections.next_connection(server)
        return await connections.accept(
            sock, host, tls.listening_context(listener, scratch), listener.key, bytes(16), b""
        )

    async def dial():
        return await connections.authenticate(
            await connections.dial(interfaces, [Address(*server.getsockname())]), dialer, 7
        )

    [server] = interfaces.listen(0)
    with server:
        taken, made = await asyncio.gather(accept(), dial())
    assert (taken.key, made.key, taken.code, taken.address.port) == (dialer.key, listener.key, made.code, 7)
    return taken.stream, made.stream


def test_neither_end_holds_small_frames_back(tmp_path):
    async def delays():
        streams = await both_ends(tmp_path)
        sockets = [stream.transport.get_extra_info("socket") for stream in streams]
        assert all(sock.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY) for sock in sockets)
        for stream in streams:
            stream.abort()

    run(delays())
    assert not list(tmp_path.iterdir())  # the key's file is gone


@pytest.mark.parametrize("moves", [False, True])
def test_a_link_is_not_taken_by_a_node_that_has_gone_to_another_table_since_its_greeting(tmp_path, moves):
    interfaces = Interfaces(["127.0.0.1"])
    node = Mock(identity=Identity(os.urandom(32)), table_id=bytes(16), **{"table_info.return_value": None})

    async def call(server):
        mesh = Mesh(node, interfaces, [server], tls.listening_context(node.identity, tmp_path))
        dialing = asyncio.create_task(connections.dial(interfaces, [Address(*server.getsockname())]))
        accepting = asyncio.create_task(mesh._handshake(*await connections.next_connection(server)))
        greeted = await dialing
        if moves:
            node.table_id = os.urandom(16)
        link = await connections.authenticate(greeted, Identity(os.urandom(32)), 7)
        await accepting
        link.stream.close()
        await link.stream.closed.wait()

    [server] = interfaces.listen(0)
    with server:
        run(call(server))
    assert node.connected.called != moves


def test_a_node_may_stop_just_as_someone_calls(caplog):
    async def stop_listening(server):
        listening = asyncio.create_task(connections.next_connection(server))
        await asyncio.sleep(0)
        with socket.create_connection(server.getsockname()):
            asyncio.get_running_loop().call_soon(listening.cancel)
            await asyncio.wait([listening])

    [server] = Interfaces(["127.0.0.1"]).listen(0)
    with server:
        run(stop_listening(server))
    assert not caplog.records


def test_a_peer_that_does_not_read_is_cut_off(tmp_path):
    async def flood():
        sender, deaf = await both_ends(tmp_path)
        deaf.transport.pause_reading()
        for _ in range(400):
            sender.send(bytes(MAX_UNSENT // 40))
            await asyncio.sleep(0)
        assert sender.closed.is_set()
        deaf.abort()

    run(flood())


def test_all_that_was_sent_before_a_close_arrives_though_input_is_unread(tmp_path):
    async def say_goodbye():
        leaving, staying = await both_ends(tmp_path)
        frames, sent = [], [bytes([number]) * 100_000 for number in range(30)]
        staying.hand_over(100_000, frames.extend, lambda: None)
        for frame in sent:
            staying.send(b"unread")
            leaving.send(frame)
        leaving.close()
        await asyncio.gather(leaving.closed.wait(), staying.closed.wait())
        assert frames == sent

    with patch("p2pgame.net.stream.SHUTDOWN", 3600):
        run(say_goodbye())


def test_a_frame_may_come_in_pieces_and_a_forged_record_ends_the_link(tmp_path, caplog):
    async def tamper():
        sender, receiver = await both_ends(tmp_path)
        frames = asyncio.Queue()
        receiver.hand_over(100, frames.put_nowait, lambda: None)
        for byte in u32(5) + b"first":
            sender.transport.write(bytes([byte]))
            await asyncio.sleep(0)
        assert await frames.get() == [b"first"]
        with sender.transport.get_extra_info("socket").dup() as raw:
            raw.send(b"\x17\x03\x03\x00\x20" + bytes(32))
        sender.send(b"second")
        await asyncio.gather(sender.closed.wait(), receiver.closed.wait())
        assert frames.empty()

    run(tamper())
    assert not caplog.records


def test_a_frame_that_is_too_large_ends_the_link(tmp_path):
    async def overflow():
        sender, receiver = await both_ends(tmp_path)
        frames = []
        receiver.hand_over(100, frames.extend, lambda: None)
        for size in (100, 101, 1):
            sender.send(bytes(size))
        await asyncio.gather(sender.closed.wait(), receiver.closed.wait())
        assert frames == [bytes(100)]

    run(overflow())


def test_both_ends_may_close_at_once(tmp_path):
    async def part():
        streams = await both_ends(tmp_path)
        for stream in streams:
            stream.close()
        await asyncio.wait_for(asyncio.gather(*(stream.closed.wait() for stream in streams)), 30)

    with patch("p2pgame.net.stream.SHUTDOWN", 3600):
        run(part())


def test_an_older_release_that_dials_is_told_this_version(tmp_path):
    older, identity = Version(4, 4, "0.2.1"), Identity(os.urandom(32))

    def dial_as_the_older(address):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        with context.wrap_socket(socket.create_connection(address)) as link, link.makefile("rb") as incoming:
            link.sendall(u32(len(pack(older))) + pack(older))
            version = read_version(incoming.read(int.from_bytes(incoming.read(4), "big")))
            with suppress(OSError):
                incoming.read()  # On Windows, closing with bytes unread would lose those that were sent.
            return version

    async def meet(server):
        told = asyncio.create_task(asyncio.to_thread(dial_as_the_older, server.getsockname()))
        sock, host = await connections.next_connection(server)
        with pytest.raises(connections.OtherVersion) as refusal:
            await connections.accept(
                sock, host, tls.listening_context(identity, tmp_path), identity.key, bytes(16), b""
            )
        assert refusal.value.args == (older,)
        assert await told == connections.VERSION

    [server] = Interfaces(["127.0.0.1"]).listen(0)
    with server:
        run(meet(server))
