"""Having the kernel keep sockets that a library has opened off the network."""

import contextlib
import ctypes
import ipaddress
import os
import socket
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path

SO_ATTACH_FILTER = 26
# Instructions of a classic BPF socket filter, from linux/filter.h.
LOAD, JUMP_IF_EQUAL, RETURN, ARRIVAL_INTERFACE = 0x20, 0x15, 0x06, -0x1000 + 8


def open_sockets() -> set[int]:
    """The file descriptors of this process's sockets."""
    return {int(entry.name) for entry in Path("/proc/self/fd").iterdir() if entry.is_socket()}


def hear_only_loopback(descriptors: Iterable[int]) -> None:
    """Drop whatever reaches these sockets by another interface than loopback.

    What this computer sends to its own network address still arrives, as it travels by loopback.
    """
    instructions = [  # each is an operation, the jumps if true and if false, and an operand
        (LOAD, 0, 0, ARRIVAL_INTERFACE),
        (JUMP_IF_EQUAL, 0, 1, socket.if_nametoindex("lo")),
        (RETURN, 0, 0, -1),  # keep all its bytes
        (RETURN, 0, 0, 0),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBi", *i) for i in instructions))
    program = struct.pack("HP", len(instructions), ctypes.addressof(code))
    for each in _exposed(descriptors):
        each.setsockopt(socket.SOL_SOCKET, SO_ATTACH_FILTER, program)


def send_only_to_loopback(descriptors: Iterable[int]) -> None:
    """Bind these sockets to the loopback interface, if the kernel lets us (Linux 5.7 does)."""
    for each in _exposed(descriptors):
        with contextlib.suppress(PermissionError):
            each.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")


def _exposed(descriptors: Iterable[int]) -> Iterator[socket.socket]:
    for descriptor in descriptors:
        with socket.socket(fileno=os.dup(descriptor)) as each:
            internet = each.family in (socket.AF_INET, socket.AF_INET6)
            if internet and not ipaddress.ip_address(each.getsockname()[0]).is_loopback:
                yield each
