"""What requests cost, and the budget that caps it."""
