# How labels combine, and which of them a gripper must leave alone.
# Copy this file and name the copy in the fusion setting `label_table`.
# An entry fits every label that holds its words: `net` fits `fishing net` and `trash_net`.

# These entangle a vehicle, or belong to something.
hazards: [net, rope, chain, hook, valve, propeller, trap, fishing gear, fishing line, cable]

# A sonar label, and the camera labels that it speaks for besides its own name.
supports:
  bottle: [plastic, glass]
  standing-bottle: [plastic, glass, bottle]
  shampoo-bottle: [plastic, bottle]
  can: [metal]
  drink-carton: [paper, carton]
  tire: [rubber, tyre]
  chain: [metal, rope]
  hook: [metal]
  propeller: [metal]
  valve: [metal]
