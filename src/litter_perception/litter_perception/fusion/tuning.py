"""The numbers that set how fusion behaves. Users' own are in `settings.py`.

A sigma is one standard deviation. Gates and costs are in squared sigmas.
"""

# ── Time ──────────────────────────────────────────────────────────────────────────────────────────
OTHER_CLOCK_S = 30.0
"""No delay explains stamps this far from the rest."""
PING_REACH_S = 1.0
"""How far in time a ping may be from the keyframe that it ranges."""
INDEPENDENT_S = 0.5
"""A model repeats its mistakes, so looks count in full only this far apart."""
SAVE_PERIOD_S = 1.0
"""A crash loses this much of the targets. It loses no decision, since those are saved at once."""

# ── Odometry ──────────────────────────────────────────────────────────────────────────────────────
CREEP_M_S = 0.12 / 3600
"""Odometry wanders at rest too, and litter shifts."""
UNTRACKED_SPEED_M_S = 0.15
"""How fast things may move in a frame that rides on the vehicle."""
STRIDE_M = 0.05
"""Distance is counted in strides, so that the jitter of a hovering vehicle adds none."""
JUMP_M, JUMP_JITTERS, ACCELERATION_M_S2 = 0.03, 6.0, 2.0
"""A step is a jump if it is off course by more than this, usual jitter and agility together."""
JUMP_RAD, TURN_RAD_S = 0.1, 2.0
"""The same for heading."""
FIX_DRIFTS, FIX_NOISE_M = 10.0, 0.3
"""A jump is a position fix if that many times the stated drift, or a fix's own noise, explains it.
A larger one has moved the frame itself."""
FIXED_DRIFT_M = 0.06
"""The drift that is left after a fix, or half of the fix if that is more."""

# ── Seabed ────────────────────────────────────────────────────────────────────────────────────────
RELIEF_M, RELIEF_LENGTH_M = 0.12, 2.0
"""Hummocks on top of the slope: their height (sigma), and the distance over which they change."""
OTHER_RELIEFS_M = 0.03, 0.3
"""An even and a rough bottom, to judge whether something lies on it."""
CENTRE_HEIGHT_M = 0.04
"""How far above the seabed the centre of a piece of litter lies, give or take as much."""
SOUNDING_SIGMA_M, SOUNDING_SPACING_M = 0.03, 0.3
SOUNDINGS, LANDMARKS = 24, 16
"""How many soundings and placed targets the estimate rests on. Farther ones add nothing."""
MIN_BEAM_COSINE = 0.7
"""An altimeter that leans more than 45° does not measure altitude."""

# ── What a sensor measures ────────────────────────────────────────────────────────────────────────
PIXEL_SIGMA = 1.5
MASK_CENTRE_SIGMA, ECHO_CENTRE_SIGMA = 0.035, 0.1
"""How far the middle of a mask or an echo strays from the object's, as a share of its size."""
CUT_MASK_SIGMA, CUT_ECHO_SIGMA = 0.15, 0.5
"""The same for one that runs out of the view."""
COMPLETED_SHARE = 0.3
"""What is left of a cut mask's error once a whole view has shown how much it lacks."""
FORESHORTENING = 0.3
"""A mask that is smaller than the object's largest by more than this share shows only a part."""
FLAT_ASPECT = 0.3
"""The height over the width of a flat object's outline, at a usual slant."""
ECHO_RANGE_SIGMA_M, RAW_ECHO_SIGMA_M = 0.015, 0.03
ECHO_OF_PART, SMALL_M = 0.2, 0.03
"""An echo's further sigma, as a share of how much larger than that the object is."""
HIDDEN_DEPTH_M = 0.01
"""An object's far side lies in its own shadow, so its centre is behind that of its echo."""
PLACEHOLDER_RANGE_M = 3.0
"""Where along its ray a track waits for a range, give or take as much. Never published."""
MIN_DEPRESSION_SINE = 0.12
"""Seen flatter than this, a level plane says nothing of an outline."""
FRAME_EDGE, FAN_EDGE = 0.005, 0.015
"""A mask within this share of the view from its edge is cut."""
MIN_LABEL_SHARE = 0.05

# ── Pairing a mask with an echo ───────────────────────────────────────────────────────────────────
MIN_OVERLAP = 0.3
OVERLAP_SLACK_RAD = 0.012
"""Widens both, so that small ones still meet despite a slightly wrong mounting."""
UNEXPECTED_WEIGHT = 0.37
"""What is left of an overlap at a range far from the expected one: the object may float."""
CLEAR_LEAD = 0.8
"""A match is refused if a rival that is left over has this share of its overlap."""
RAW_ECHO_SPECKLES, RAW_ECHO_LEVELS = 4.0, 12.0
"""A raw echo stands this many sigmas of the speckle, and grey levels, above its range's median."""
RAW_ECHO_RIVAL, RIVAL_SIGMAS = 0.25, 4.0
"""A raw echo may be off by this share of the range. Parallax rules that out at so many sigmas."""
STRAIN_SIGMAS = 1.5
"""An echo that is farther from what parallax suggests is doubted too."""
RAW_ECHO_WINDOW = 1.5
"""It is sought this many sigmas from the expected range."""

# ── Association ───────────────────────────────────────────────────────────────────────────────────
GATE = 11.8
"""Three sigmas in two dimensions."""
SIZE_SLACK, UNSEEN_SLACK, POINTING_SLACK_RAD = 0.1, 0.3, 0.005
"""What the gate allows beyond the noise: shares of a mask, and of what it lacks of its track."""
SIZE_SIGMA, MAX_SIZE_RATIO = 0.25, 2.5
SIZE_COST, LABEL_COST, TENTATIVE_COST, NEW_TRACK_COST = 5.0, 3.0, 2.0, 18.0
ECHO_DOUBT = 0.15
"""Until parallax bears it out, an echo may be that of something this share of the range away."""

# ── Position ──────────────────────────────────────────────────────────────────────────────────────
RAYS, ECHOES = 10, 6
"""How many of each a track keeps, from the most different places."""
FRESH_VIEW_RAD, REPEAT_WEIGHT = 0.05, 0.25
"""Looks from one place repeat one error, and count this little until the view has turned so far."""
OTHER_PLACE_RAD = 0.01
PARALLAX_OF_RANGE, PARALLAX_OF_SIZE, PARALLAX_M = 0.06, 0.15, 0.17
"""Parallax has measured a range once its sigma is under these shares together, and this length."""
NEAR_PARALLAX_M = 0.08
"""This sigma always will do, so that closing in never makes a range unmeasured."""
PRIOR_FREEDOM = 4.0
"""The sigmas above weigh as much as this many of a track's own residuals."""
MIN_RAYS, MIN_ECHOES = 3, 2
"""The two rays to a swimming fish also meet somewhere, and one echo may be a chance."""
REST_SIGMAS, REST_SLACK_M = 2.5, 0.02
"""How far the newest rays may pass from an object at rest."""
STILL_CAMERA_M = 0.1
"""A camera that moves less can tell rest from motion without a range."""
WHOLE_BIAS, PART_BIAS, BIAS_M = 0.05, 0.2, 0.008
"""No number of looks averages out an error of this length and this share of the object's size:
the first once the camera has seen it whole, and the second before."""

# ── Evidence, in log-odds ─────────────────────────────────────────────────────────────────────────
HIT, HIT_PER_SCORE, MISS = 0.3, 1.3, 0.75
"""The test is between litter, found in six looks of ten, and a mistake made in one of seven."""
OBJECTION, SURE_SCORE = 2.5, 0.85
"""A look that calls it an animal, a plant or the vehicle. One with a lower score counts less."""
PRESENT, STEADY, UNSTEADY = 2.4, 3.7, 0.5
"""Listed after two looks. `collect` at odds of 40 to 1, until they have fallen to about even."""
AFLOAT_M, AFLOAT_LOG_ODDS = 0.4, 6.0
"""Fish keep within this height of the seabed, so what floats needs up to so much more evidence."""
CERTAIN = 6.0
"""Evidence stops here, so that a target that is taken away fades in eight looks."""
CUT_WEIGHT = 0.6
CLEAR_LOOKS = 3
"""An objection stands until this many looks have called the object litter again."""
VOTE_MEMORY = 0.85
"""What is left of the earlier votes after each look, since the nearer looks are the better."""
EARLIER_KEYFRAMES = 4
"""A new track is charged for those of this many keyframes that should have shown it."""
RANGE_MARGIN = 1.1
"""A miss counts up to this multiple of the range at which the sensor has seen the object."""
SECOND_OPINION_S = 5.0
"""How long one sensor's sighting keeps a target that the other has given up."""
TENTATIVE_MISSES, UNPLACED_LIFE_S, RIDING_LIFE_S = 6, 10.0, 4.0
"""An unconfirmed track, a mere bearing and a place in the vehicle's own frame soon go stale."""
APPROVED_LIFE_S = 120.0
"""A bearing that a pilot stands behind lasts longer."""
STRAND_ASPECT, STRAND_M = 8.0, 0.4
"""What is this many times as long as it is thick, and this long, may entangle."""

# ── One object, one id ────────────────────────────────────────────────────────────────────────────
PART_SIZE, TOUCHING_M = 0.6, 0.04
"""A mask under this share of an object's size, and within it, is a part of it."""
STALE_DRIFT_M = 0.05
"""After more drift, a target is known again by the pattern of its neighbours, not by its place."""
REVISIT_GATE, REVISIT_COST, REVISIT_SIGMA_M = 25.0, 5.0, 0.05
"""How far a match may be displaced with its neighbours' backing, and by itself."""
REVISIT_VOTE, REVISIT_LEAD = 4.0, 3.0
"""What a neighbour that is displaced alike is worth, and the lead that the best match needs."""
REVISIT_FINDS, REVISIT_CANDIDATES = 32, 12
"""A look tries so many finds, each against so many of the nearest targets."""
REVISIT_PATIENCE_S = 8.0
"""After this long, a find that may be a known target is listed as a new one."""
ALIKE_SIZE_RATIO, ALIKE_LABEL_SHARE = 1.6, 0.15
STRANGER_LOOKS = 3
"""A marked target's place holds another object once this many looks running are unlike it."""
MAX_KEPT = 50_000
"""About 200 MB. Past it, targets that are neither hazards nor decided on go, oldest first."""

# ── Shape and grasp ───────────────────────────────────────────────────────────────────────────────
ROUNDNESS = 1.55
"""The exponent of an object's outline, between a box (1) and an ellipse (2)."""
WIDTH_SIGMA, WIDTH_SIGMA_M = 0.05, 0.008
"""How well an outline's width fits that model, as a share and as a length."""
MIN_VIEW_SPREAD = 0.15
"""Views tell height from depth once the sines of their angles of depression differ by this."""
KNOWN_HEIGHT, KNOWN_HEIGHT_M = 0.25, 0.025
"""A height is known once its sigma is under this share of it, or this length."""
STRAND_SOLIDITY, STRAND_CIRCLES = 0.8, 4.0
"""A strand or a ring fills less of its hull, and more than so many of its largest inner circle."""
SHALLOW_SINE = 0.35
"""One view from under 20° shows too little of a footprint to close on it."""
WIDE_M, STEEP_SINE = (0.3, 0.15), 0.5
"""A longer, wider object may be a ring, whose hole and far side show only in a view this steep."""
GRIPS_PER_KEYFRAME = 4
"""Bounds the cost of a keyframe, however many targets are in view."""
GRIP_MEMORY = 0.9
"""An old view's worth after each new one, so that the grip follows an object that turns."""
GRASP_SIGMA_M, GRASP_SIGMA_SHARE = 0.012, 0.12
"""A grasp is valid while the position's sigma along each of its axes is under this length and
this share of the material's extent there."""
GRASP_HYSTERESIS = 2.0
"""Once valid it allows this many times as much, since the last metre shows only cut masks."""
INSET_SHARE, INSET_M = 0.2, 0.015
"""The surface lies inside the box by this share of the way to its middle, up to this length."""
PAST_MIDDLE = 0.15
"""Of the material's thickness."""
RIBBON, TALL_STRAND = 0.35, 1.25
"""In its own widths: an object lower than the first is flat, and no strand is above the second."""
UPRIGHT_ASPECT = 1.6
"""An outline this much higher than it is narrow may be of something that stands or that lies."""
LEGIBLE_M, LEGIBLE_PX = 0.1, 12.0
"""The camera has covered the seabed as far as an object of this size spans so many pixels."""
