"""First-order logic: JSONFOL, the solver that judges it, and its exports."""
