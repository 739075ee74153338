"""Run as a program: has the fork server run a command in this process's place, and ends with its exit status.

The arguments are the server's socket, the numbers of the files to hand over, and the command.
"""

import _socket  # `socket` and `json` would double the time that this takes.
import marshal
import os
import struct
import sys

if __name__ == "__main__":
    address, numbers, *command = sys.argv[1:]
    files = [*map(int, numbers.split(","))]
    server = _socket.socket(_socket.AF_UNIX)
    server.connect(address)
    server.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack(f"{len(files)}i", *files))])
    server.sendall(marshal.dumps((command, files, os.getcwd(), dict(os.environ), os.getsid(0) == os.getpid())))
    server.shutdown(_socket.SHUT_WR)
    for file in files:
        os.close(file)
    os._exit(server.recv(1)[0])
