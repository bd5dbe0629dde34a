# Sound Metrics ARIS Explorer 3000. For plain images, copy this and add min_range_m and max_range_m.
aperture_deg: 14
field_of_view_deg: 30
data_order: range_major
