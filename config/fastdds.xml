<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS with room for camera frames. Its default shared-memory segment (512 kB) is smaller than
  one frame, so most best-effort frames are lost. The publisher needs this, so start your camera
  driver with it too:
    export FASTRTPS_DEFAULT_PROFILES_FILE=$(ros2 pkg prefix litter_bringup)/share/litter_bringup/config/fastdds.xml
-->
<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>large_shared_memory</transport_id>
        <type>SHM</type>
        <maxMessageSize>8388608</maxMessageSize>
        <segment_size>67108864</segment_size>
        <port_queue_capacity>4096</port_queue_capacity>
      </transport_descriptor>
      <!-- For the topside computer. -->
      <transport_descriptor>
        <transport_id>udp</transport_id>
        <type>UDPv4</type>
        <maxInitialPeersRange>32</maxInitialPeersRange>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="litter" is_default_profile="true">
      <rtps>
        <userTransports>
          <transport_id>large_shared_memory</transport_id>
          <transport_id>udp</transport_id>
        </userTransports>
        <useBuiltinTransports>false</useBuiltinTransports>
      </rtps>
    </participant>
  </profiles>
</dds>
