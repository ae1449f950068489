"""What the terminal and the report show of the exam study."""
