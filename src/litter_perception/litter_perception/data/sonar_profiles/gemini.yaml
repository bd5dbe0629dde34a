# Tritech Gemini 720ik, or 1200ik at 720 kHz. The driver sends no beamwidths.
aperture_deg: 20
field_of_view_deg: 120
data_order: beam_major
axes: z_forward
