# Blueprint Subsea Oculus M750d or M1200d at its lower frequency. The driver's beamwidths have been
# wrong or empty, and its data is [range][beam] whatever the message's comment says.
aperture_deg: 20
field_of_view_deg: 130
data_order: range_major
axes: z_forward
