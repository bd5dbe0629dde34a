# Any sonar whose messages carry their geometry. A plain image is a fan of unknown scale.
data_order: auto
image_layout: fan
