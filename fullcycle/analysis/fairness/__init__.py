"""The fairness audit: of any model's predictions, and of the data behind them."""
