# What a pilot or a planner decided about a target. Replay applies it again.

string CONFIRM="confirm"
string REJECT="reject"
string RELABEL="relabel"
# Takes back the target's last decision.
string UNDO="undo"
string COLLECTED="collected"
string IGNORED="ignored"

std_msgs/Header header
string action
# For RELABEL.
string label
# As it stood before. A replay has other ids, and finds the target by its place.
litter_msgs/Target target
