"""From measurements to objects that keep their ids."""
