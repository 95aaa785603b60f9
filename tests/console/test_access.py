"""Who can move the robot through the console, tried on the real simulator and console nodes."""

import asyncio
import time
from urllib.parse import urlsplit

import aiohttp
import psutil
import pytest

pytest.importorskip("rclpy")
pytest.importorskip("playwright")

from std_msgs.msg import Int64MultiArray

from browser import ADDRESS
from helpers.processes import wait_for
from helpers.states import watch_state


async def frame_with(stream, wanted):
    while not wanted(frame := await stream.receive_json(timeout=45)):
        if "at" in frame:
            await stream.send_json({"seen": frame["at"], "next": True})
    return frame


async def ask(stream, verb, seen=None):
    await stream.send_json({"id": 1, "verb": verb, "seen": seen or time.monotonic()})
    return await frame_with(stream, lambda frame: "id" in frame)


def test_only_a_fresh_request_from_the_page_at_its_secret_address_counts(processes, probe):
    processes.node("simulator", realtime=True)
    console = processes.node("console")
    address = wait_for(lambda: ADDRESS.search(console.out))[1]
    origin, _, secret = address.removesuffix("/").rpartition("/")
    port, state = urlsplit(address).port, watch_state(probe, "sim")
    commands = probe.watch(Int64MultiArray, "/sim/motion/command")
    strangers = [
        (f"{origin}/", {}),
        (f"{origin}/{secret[:-1]}/", {}),
        (f"{origin}/{secret}x/", {}),
        (f"{origin}/é/", {}),
        (address, {"Origin": "http://elsewhere.example"}),
        (address, {"Origin": "null"}),
        (address, {"Origin": f"http://127.0.0.1:{port + 1}"}),
        (address, {"Host": f"localhost.example:{port}"}),
        (address, {"Host": "elsewhere.example", "Origin": "http://elsewhere.example"}),
    ]

    async def visit():
        async with aiohttp.ClientSession() as client:
            stream = await client.ws_connect(f"{address}stream", origin=origin)
            await frame_with(stream, lambda frame: "arm" in frame.get("can", ()))
            for base, headers in strangers:
                for method, path in (("GET", ""), ("GET", "js/main.js"), ("POST", "stop")):
                    async with client.request(method, base + path, headers=headers) as response:
                        assert response.status == 403 and secret not in await response.text()
                with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
                    await client.ws_connect(f"{base}stream", headers=headers)
            assert wait_for(state).armed

            # Nobody reads the stream meanwhile, and Stop does not need it.
            before = time.monotonic()
            await client.post(f"{address}stop", headers={"Origin": origin})
            wait_for(lambda: not state().armed)
            await stream.send_json({"seen": before, "keys": [1, 0]})
            assert "before a Stop" in (await ask(stream, "arm", seen=before))["detail"]
            assert "cannot 'deadman'" in (await ask(stream, "deadman"))["detail"]
            assert not state().armed and not commands
            while not (await ask(stream, "arm"))["ok"]:  # until that Stop has been confirmed
                await asyncio.sleep(0.1)
            wait_for(lambda: state().armed)

    asyncio.run(asyncio.wait_for(visit(), 120))
    sockets = psutil.Process(console.pid).net_connections("tcp")
    assert {each.laddr for each in sockets if each.status == "LISTEN"} == {("127.0.0.1", port)}
    published = dict(probe.node.get_publisher_names_and_types_by_node("console", "/sim"))
    assert "/sim/motion/command" in published and not {"/sim/deadman", "/sim/joy"} & set(published)

    second = processes.node("console", "b", console_port=port)
    assert f"console_port {port}: Address already in use" in second.ends_with(2).err
