"""Keeping two runs on one computer from talking to each other's nodes."""

import errno
import hashlib
import os
import socket
from pathlib import Path

REHEARSAL = "rehearsal"  # it poses as the base; claimed in no namespace, and for its serial device


def networked(role: str) -> str:
    """The further role of a node that other computers can reach."""
    return f"networked {role}"


def is_taken(namespace: str, role: str) -> bool:
    """Whether a process has claimed this role. Asking does not get in the way of a claim."""
    return f"@{_address(namespace, role)}".encode() in Path("/proc/net/unix").read_bytes()


def claim(namespace: str, role: str) -> socket.socket | None:
    """Take a role in a namespace of this ROS domain, unless another process has it.

    The claim is the name of an abstract socket that nothing listens on. It ends when the socket
    is closed or its process dies, and it leaves no file behind.
    """
    holder = socket.socket(socket.AF_UNIX)
    try:
        holder.bind(f"\0{_address(namespace, role)}")
    except OSError as error:
        holder.close()
        if error.errno != errno.EADDRINUSE:
            raise
        return None
    return holder


def _address(namespace: str, role: str) -> str:
    name = f"{int(os.environ.get('ROS_DOMAIN_ID') or 0)}/{namespace.strip('/')}/{role}"
    return f"bdpi-{hashlib.sha256(name.encode()).hexdigest()}"
