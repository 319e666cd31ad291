"""Making a picture of an emotion. A painter is a function from an order to the bytes of a picture or a clip."""
