# Any sonar that sends ProjectedSonarImage. A plain image is a fan of unknown scale.
data_order: auto
image_layout: fan
