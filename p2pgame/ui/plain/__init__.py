"""`--plain`: the game as lines that follow one another, for screen readers, pipes and those who like it so."""
