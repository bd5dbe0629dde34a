# Blueprint Subsea Oculus M750d or M1200d at its lower frequency. APL's driver has sent wrong
# beamwidths, and swaps the sides of its beam directions. For plain images, copy this and add
# max_range_m and image_layout.
aperture_deg: 20
field_of_view_deg: 130
beam_spacing: sine
data_order: range_major
first_beam_to_port: true
