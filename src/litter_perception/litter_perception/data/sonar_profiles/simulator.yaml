# The sonar of `litter simulate`.
aperture_deg: 14
field_of_view_deg: 30
data_order: range_major
