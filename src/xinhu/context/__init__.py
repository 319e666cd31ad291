"""What a model is told unasked: the stable text and each turn's note."""
