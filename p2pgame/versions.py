"""The versions that two nodes compare before they play together.

Neither is part of a hash or a signature, so raising one leaves every saved game and record valid.
"""

# Raise this when an older node could not read what this one sends: a new frame, note, switch, card effect or rule
# revision.
HANDSHAKE = 1

# Raise this when any bot would choose another move than it does now, since every signer works out the bots' moves.
BOTS = 1
