# A change in a target's fate.

# It is on the list, for the first time or again.
string LISTED="listed"
# Its handling has changed.
string CHANGED="changed"
# It should have been seen, and was not.
string LOST="lost"
# It is the same object as `merged_into`.
string MERGED="merged"
string COLLECTED="collected"
string IGNORED="ignored"
# A pilot says that it is not litter.
string REJECTED="rejected"
# It is inside an exclusion box, such as the gripper's.
string EXCLUDED="excluded"
# A reset, or a full store, took it.
string FORGOTTEN="forgotten"

std_msgs/Header header
string fate
string cause
uint32 merged_into
# As it stood at that moment.
litter_msgs/Target target
