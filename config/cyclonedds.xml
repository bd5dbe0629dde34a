<?xml version="1.0" encoding="UTF-8"?>
<!--
  Cyclone DDS with room for camera frames. In every shell, the camera driver's too:
    export CYCLONEDDS_URI=file://$(ros2 pkg prefix litter_bringup)/share/litter_bringup/config/cyclonedds.xml
  The kernel must allow the buffer, or no node starts:
    sudo sysctl -w net.core.rmem_max=33554432
-->
<CycloneDDS xmlns="https://cdds.io/config">
  <Domain Id="any">
    <General>
      <MaxMessageSize>65500B</MaxMessageSize>
    </General>
    <Internal>
      <SocketReceiveBufferSize min="16MB"/>
    </Internal>
  </Domain>
</CycloneDDS>
