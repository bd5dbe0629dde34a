"""Finding the sonar's mounting and both sensors' delays from objects that both see."""
