"""The site memory: what a pilot decided of one object changes the scores of its look-alikes."""
