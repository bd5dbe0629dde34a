# Tritech Gemini 720ik, or 1200ik at 720 kHz. The driver sends no beamwidths, and its data is
# [range][beam] whatever its comments say.
aperture_deg: 20
field_of_view_deg: 120
beam_spacing: sine
data_order: range_major
axes: z_forward
