"""The listed answers: which are chosen, what an opened one holds, and how they are stored."""
