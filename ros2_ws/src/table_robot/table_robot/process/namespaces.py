"""Keeping two runs on one computer from talking to each other's nodes."""

import errno
import hashlib
import os
import socket

REHEARSAL = "rehearsal"  # a role in no namespace: a rehearsal is posing as the base


def claim(namespace: str, role: str) -> socket.socket | None:
    """Take a role in a namespace of this ROS domain, unless another process has it.

    The claim is the name of an abstract socket that nothing listens on. It ends when the socket
    is closed or its process dies, and it leaves no file behind.
    """
    name = f"{int(os.environ.get('ROS_DOMAIN_ID') or 0)}/{namespace.strip('/')}/{role}"
    holder = socket.socket(socket.AF_UNIX)
    try:
        holder.bind(f"\0bdpi-{hashlib.sha256(name.encode()).hexdigest()}")
    except OSError as error:
        holder.close()
        if error.errno != errno.EADDRINUSE:
            raise
        return None
    return holder
