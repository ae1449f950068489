"""Labels for the prose: mechanical checks, a judge's verdicts and people's sheets."""
