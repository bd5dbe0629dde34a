# What labels mean. An entry fits every label that holds its words: `net` fits `fishing nets` and
# `trash_net`. The first list with a fitting entry decides, and a label that fits none is never
# collected. A file of your own, named in the fusion setting `label_table`, is asked before this one.

# These entangle a vehicle, belong to something, or may explode.
hazards: [
  net, netting, gillnet, fishnet, driftnet, trammel, seine, trawl, mesh, ghost gear, fishing gear,
  rope, line, longline, monofilament, twine, cord, string, wire, cable, hawser, mooring, chain,
  trap, pot, creel, fyke, cage, hook, fishhook, lure, anchor, valve, propeller, pipeline,
  hose, strap, strapping, webbing, mine, munition, ammunition, ordnance, grenade, bomb,
]

living: [
  animal, plant, bio, fish, starfish, jellyfish, eel, shark, ray, crab, lobster, shrimp, octopus,
  squid, snail, shell, mussel, oyster, clam, urchin, sea cucumber, sea star, coral, sponge, anemone,
  turtle, seal, dolphin, whale, seaweed, seagrass, kelp, algae, diver, person, human, swimmer, hand,
  organism, fauna, flora, jelly, nautilus, octopi,
]

litter: [
  litter, trash, debris, garbage, rubbish, waste, other, plastic, metal, glass, rubber, wood, fabric,
  paper, cardboard, ceramic, aluminium, aluminum, foil, foam, styrofoam, polystyrene, bottle, can,
  tin, jar, cup, mug, bag, sack, wrapper, wrapping, packet, packaging, film, carton, box, crate,
  container, tub, bucket, lid, cap, straw, cutlery, utensil, plate, tire, tyre, cloth, clothing, rag,
  towel, glove, face mask, shoe, boot, sandal, cigarette, lighter, balloon, toy, ball, tarp, pop tab,
]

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
