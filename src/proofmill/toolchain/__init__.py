"""Programs that Proofmill installs, starts and stops for the user."""
