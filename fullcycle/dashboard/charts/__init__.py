"""Charts, as the plain dictionaries that plotly.js draws, each with a sentence about this model."""
