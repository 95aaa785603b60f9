"""Who can reach the nodes: this computer alone, another one, or a Discovery Server's clients."""

import os
import re
import sys
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

pytest.importorskip("rclpy")

from bdpi_agent.bringup.plan import AGENT, TELEOP, plan
from helpers.hosts import two_hosts
from helpers.processes import wait_for
from table_robot.process import namespaces
from table_robot.ros import discovery
from table_robot.settings import ros_parameters

BDPI = sys.executable, "-m", "bdpi_agent"
SHELL = sys.executable, Path(__file__).parents[1] / "helpers" / "shell.py"
RANGE, SERVER = "ROS_AUTOMATIC_DISCOVERY_RANGE", "127.0.0.1:11811"
SERVER_ID = "44.53.00.5f.45.50.52.4f.53.49.4d.41"  # which clients before Fast DDS 3 expect


def profile(path, rtps):
    path.write_text(
        '<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">'
        '<participant profile_name="mine" is_default_profile="true">'
        f"<rtps>{rtps}</rtps></participant></profiles>"
    )
    return dict.fromkeys((discovery.PROFILE, discovery.OLD_PROFILE), path)


def locator(address, port=0):
    return f"<locator><udpv4><address>{address}</address><port>{port}</port></udpv4></locator>"


def driver_of_a_rehearsal(host, *options, **variables):
    rehearsal = host.start(*BDPI, "rehearse", "--base", "turtlebot3", *options, **variables)
    wait_for(lambda: "posing" in rehearsal.out)
    return host.start(*BDPI, "driver", "--base", "turtlebot3", *options, **variables)


def stranger(here, there):
    """A shell on the other computer that names this one. The two share no memory."""
    variables = {RANGE: "SUBNET", "FASTDDS_BUILTIN_TRANSPORTS": "UDPv4"}
    shell = there.start(*SHELL, ROS_STATIC_PEERS=here.address, **variables)
    wait_for(lambda: "looking" in shell.out)
    return shell


def test_only_this_computer_reaches_the_driver_whatever_the_user_has_set(processes, tmp_path):
    here, there = two_hosts(processes)
    outside = stranger(here, there)
    peers = f"<builtin><initialPeersList>{locator(there.address)}</initialPeersList></builtin>"
    for name in ("DEFAULT_FASTDDS_PROFILES.xml", "DEFAULT_FASTRTPS_PROFILES.xml"):
        profile(tmp_path / name, peers)
    wide_open = profile(tmp_path / "mine.xml", peers) | {
        RANGE: "SUBNET",
        "ROS_STATIC_PEERS": there.address,
        "ROS_DISCOVERY_SERVER": there.address,
        "FASTDDS_BUILTIN_TRANSPORTS": "LARGE_DATA",
    }
    driver = driver_of_a_rehearsal(here, **wide_open)
    for reach in ("SUBNET", "LOCALHOST"):  # the first is ROS's default
        here.start(*SHELL, SKIP_DEFAULT_XML_FILE=1, **{RANGE: reach}).ends_with(0, 60)
    addresses = [line.split()[4] for line in here.run("ss -Hantu").splitlines()]
    assert len(addresses) >= 6  # two for each of the rehearsal, the driver and its watchdog
    assert [each for each in addresses if not each.startswith("127.") and "%lo:" not in each][
        2:
    ] == []
    assert outside.poll() is None
    assert outside.out == "looking\n"
    assert "XMLPARSER" not in driver.out + driver.err


def test_with_network_the_other_computer_gets_through_even_the_range_localhost(processes):
    here, there = two_hosts(processes)
    outside = stranger(here, there)
    driver_of_a_rehearsal(here, "--network")
    outside.ends_with(0, 60)


@pytest.mark.parametrize("realtime", [False, True])
def test_only_a_node_in_lock_step_offers_shared_memory(processes, realtime):
    simulator = processes.node("simulator", realtime=realtime)
    wait_for(lambda: namespaces.is_taken("sim", "simulator"))
    mapped = Path(f"/proc/{simulator.pid}/maps").read_text()
    assert bool(re.search(r"/dev/shm/fast\w+_port", mapped)) != realtime


@pytest.mark.parametrize("chosen_by", ["variable", "profile"])
def test_a_plain_client_of_a_discovery_server_finds_its_base(processes, tmp_path, chosen_by):
    here, _ = two_hosts(processes)
    address, version_2 = (
        locator(*SERVER.split(":")),
        os.environ.get("ROS_DISTRO") in discovery.FAST_DDS_2,
    )
    serving = profile(
        tmp_path / "server.xml",
        f"<prefix>{SERVER_ID}</prefix><builtin>"
        "<discovery_config><discoveryProtocol>SERVER</discoveryProtocol></discovery_config>"
        f"<metatrafficUnicastLocatorList>{address}</metatrafficUnicastLocatorList></builtin>",
    )
    program = "import rclpy; rclpy.init(); rclpy.spin(rclpy.create_node('server'))"
    here.start(sys.executable, "-c", program, **serving, **{RANGE: "SUBNET"})
    client = {"ROS_DISCOVERY_SERVER": SERVER}
    if chosen_by == "profile":
        listed = f"<metatrafficUnicastLocatorList>{address}</metatrafficUnicastLocatorList>"
        server = f'<RemoteServer prefix="{SERVER_ID}">{listed}</RemoteServer>'
        client = profile(
            tmp_path / "client.xml",
            "<builtin><discovery_config><discoveryProtocol>CLIENT</discoveryProtocol>"
            f"<discoveryServersList>{server if version_2 else address}</discoveryServersList>"
            "</discovery_config></builtin>",
        )
    client |= {RANGE: "SUBNET", "ROS_SUPER_CLIENT": "False"}
    driver_of_a_rehearsal(here, "--network", "--localiser", "/localiser", **client)
    observer = {RANGE: "SUBNET", "ROS_DISCOVERY_SERVER": SERVER, "ROS_SUPER_CLIENT": "True"}
    here.start(*SHELL, "/localiser", **observer).ends_with(0, 60)


def test_teleop_and_the_agent_follow_this_computers_driver_on_to_the_network(processes):
    def network(setup):
        made = plan(setup, {})
        made.claim.close()
        return all(values["network"] for values in made.parameters.values())

    assert not (network(TELEOP) or network(AGENT))
    processes.node("driver", "robot", base="turtlebot3", network=True)
    wait_for(lambda: network(TELEOP) and network(AGENT))


@pytest.fixture
def environment(monkeypatch):
    """The variables of a process that is about to make a node, with a middleware of our choice."""

    def pose(middleware, **variables):
        monkeypatch.setattr(discovery, "get_rmw_implementation_identifier", lambda: middleware)
        monkeypatch.setattr(discovery, "os", SimpleNamespace(environ=variables))
        return variables

    return pose


@pytest.mark.parametrize(
    ("middleware", "distro", "message"),
    [
        ("rmw_zenoh_cpp", "kilted", "rmw_zenoh_cpp cannot be kept"),
        ("rmw_connextdds", "jazzy", "rmw_connextdds cannot be kept"),
        ("rmw_cyclonedds_cpp", "humble", "could not reach `estop`"),
    ],
)
def test_a_driver_that_cannot_be_kept_here_is_refused(environment, middleware, distro, message):
    environment(middleware, ROS_DISTRO=distro)
    with pytest.raises(ValueError, match=message):
        discovery.keep_to_this_computer(moves_a_robot=True)


def test_on_humble_fast_dds_gets_a_profile_and_cyclone_dds_the_variable(environment):
    humble = {"ROS_DISTRO": "humble", "ROS_LOCALHOST_ONLY": "1", "CYCLONEDDS_URI": "mine.xml"}
    variables = environment("rmw_fastrtps_cpp", **humble)
    discovery.keep_to_this_computer(moves_a_robot=True)
    written = ElementTree.parse(variables["FASTRTPS_DEFAULT_PROFILES_FILE"])
    assert written.findtext(".//{*}initialPeersList//{*}address") == "127.0.0.1"
    assert "ROS_LOCALHOST_ONLY" not in variables
    variables = environment("rmw_cyclonedds_cpp", **humble)
    discovery.keep_to_this_computer(moves_a_robot=True)
    assert ElementTree.XML(variables["CYCLONEDDS_URI"]).findtext(".//AllowMulticast") == "false"
    assert variables["ROS_LOCALHOST_ONLY"] == "1"


def test_a_filtered_socket_hears_this_computer_at_either_address_and_no_other(processes):
    """Cyclone DDS receives on every interface, whatever its settings say."""
    here, there = two_hosts(processes)
    udp = "import socket; udp = socket.socket(type=socket.SOCK_DGRAM)"
    listen = (
        f"{udp}; udp.bind(('', 7000)); from table_robot.process import loopback\n"
        "print('listening'); print(udp.recv(99).decode())\n"
        "loopback.hear_only_loopback(loopback.open_sockets()); print('filtering')\n"
        "for _ in range(2): print(udp.recv(99).decode())"
    )
    listener = here.start(sys.executable, "-uc", listen)

    def send(host, address, word):
        program = f"{udp}; udp.sendto(b'{word}', ('{address}', 7000))"
        host.start(sys.executable, "-c", program).ends_with(0)

    wait_for(lambda: "listening" in listener.out)
    send(there, here.address, "far")
    wait_for(lambda: "filtering" in listener.out)
    send(there, here.address, "far")
    send(here, here.address, "near")
    send(here, "127.0.0.1", "loopback")
    assert listener.ends_with(0, 30).out.split()[1:] == ["far", "filtering", "near", "loopback"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("-p base:=whill", None),
        ('-p network:="true"', "true"),
        ("--param driver:network:=true -p agent:network:=false", "true"),
        ("--params-file params.yaml", "yes"),
        ("--params-file params.yaml -p network:=false", "false"),
    ],
)
def test_network_is_read_before_ros_starts(tmp_path, monkeypatch, arguments, expected):
    monkeypatch.chdir(tmp_path)
    Path("params.yaml").write_text(
        "/robot/driver: {ros__parameters: {network: yes}}\nagent: {ros__parameters: {network: no}}"
    )
    assert ros_parameters.in_arguments(arguments.split(), "driver", "network") == expected


def test_a_node_does_not_go_on_the_network_on_a_setting_for_another(processes, tmp_path):
    (tmp_path / "params.yaml").write_text("/other/driver: {ros__parameters: {network: true}}")
    command = "-m table_robot.ros.driver_node --ros-args -p base:=whill --params-file params.yaml"
    assert "cannot tell" in processes.start(sys.executable, *command.split()).ends_with(2).err
