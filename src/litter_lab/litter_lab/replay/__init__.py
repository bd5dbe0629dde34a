"""Running the stages over a bag, and writing down what they found."""
