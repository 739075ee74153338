"""The client takes only a whole reply from its own daemon for an answer."""

import socket
from http.client import HTTPConnection

import pytest

from graphlin.daemon.client import DaemonGone, read_reply
from graphlin.model.errors import UserError


def read(reply):
    ours, theirs = socket.socketpair()
    connection = HTTPConnection("localhost")
    connection.sock = ours
    with theirs:
        connection.request("GET", "/")
        theirs.sendall(reply)
        theirs.shutdown(socket.SHUT_WR)
        return read_reply(connection)


def test_a_reply_gives_its_body_or_its_error():
    assert read(b"HTTP/1.1 200 \r\nContent-Length: 2\r\nDate: 12:00\r\n\r\n{}") == b"{}"
    with pytest.raises(UserError, match="no such node"):
        read(b'HTTP/1.1 400 \r\ncontent-length: 24\r\n\r\n{"error":"no such node"}')


@pytest.mark.parametrize(
    "reply",
    [
        b"",
        b"SSH-2.0-OpenSSH\r\n",
        b"HTTP/1.1 200 \r\ncontent-length: 2\r\n",
        b"HTTP/1.1 200 \r\ncontent-length: 9\r\n\r\n{}",
        b"HTTP/1.1 404 \r\ncontent-length: 6\r\n\r\n<html>",
        b'HTTP/1.1 401 \r\ncontent-length: 14\r\n\r\n{"error":"no"}',
    ],
)
def test_a_cut_or_foreign_reply_means_that_the_daemon_is_gone(reply):
    with pytest.raises(DaemonGone):
        read(reply)
