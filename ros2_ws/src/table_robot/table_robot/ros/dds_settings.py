"""The XML that keeps Fast DDS and Cyclone DDS to this computer.

Neither then uses multicast, so a new process finds a node only when the node announces itself. It
does that every second, to the ports of the first `PROCESSES` ROS processes on 127.0.0.1.
"""

PROCESSES = 60  # about all that the highest domain, 232, has ports for
LOOPBACK = "<locator><udpv4><address>127.0.0.1</address></udpv4></locator>"

# No setting keeps it from receiving on every interface, so the kernel has to filter its sockets.
CYCLONE_DDS = f"""<CycloneDDS><Domain>
  <General><AllowMulticast>false</AllowMulticast></General>
  <Discovery>
    <ParticipantIndex>auto</ParticipantIndex>
    <MaxAutoParticipantIndex>{PROCESSES}</MaxAutoParticipantIndex>
    <SPDPInterval>1s</SPDPInterval>
    <Peers><Peer address="127.0.0.1"/></Peers>
  </Discovery>
</Domain></CycloneDDS>"""


def fast_dds(humble: bool, shared_memory: bool) -> str:
    """A profile that is meant to be used with the discovery range LOCALHOST.

    That range turns multicast off, and adds shared memory and a UDP transport for every interface.
    Ours comes before it and takes the receiving ports on 127.0.0.1, so the other can only send.

    Humble has no ranges, so there the profile does the same itself. It needs the transport that
    only sends: without one, as under ROS_LOCALHOST_ONLY, Fast DDS 2.6 ignores each process that
    announces this computer's network address (eProsima/Fast-DDS#3863).

    Shared memory is faster, but opening a newcomer's port in it can hold a node up for a third of
    a second. That is enough to lose a robot's step, so without `shared_memory` no port is offered.
    """
    transports = {
        "loopback": "<type>UDPv4</type>"
        "<interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>"
        f"<maxInitialPeersRange>{PROCESSES}</maxInitialPeersRange>"
    }
    if humble:
        transports["send_only"] = "<type>UDPv4</type>"
    if humble and shared_memory:
        transports["shared_memory"] = "<type>SHM</type>"
    names = {name: f"<transport_id>{name}</transport_id>" for name in transports}
    descriptors = "".join(
        f"<transport_descriptor>{names[name]}{settings}</transport_descriptor>"
        for name, settings in transports.items()
    )
    udp_only = f"<defaultUnicastLocatorList>{LOOPBACK}</defaultUnicastLocatorList>"
    no_multicast = (
        f"<metatrafficUnicastLocatorList>{LOOPBACK}</metatrafficUnicastLocatorList>"
        f"<initialPeersList>{LOOPBACK}</initialPeersList>"
    )
    return f"""<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>{descriptors}</transport_descriptors>
  <participant profile_name="this_computer" is_default_profile="true"><rtps>
    <useBuiltinTransports>false</useBuiltinTransports>
    <userTransports>{"".join(names.values())}</userTransports>
    {"" if shared_memory else udp_only}
    <builtin>
      <discovery_config>
        <leaseAnnouncement><sec>1</sec><nanosec>0</nanosec></leaseAnnouncement>
      </discovery_config>
      {no_multicast if humble else ""}
    </builtin>
  </rtps></participant>
</profiles>"""
