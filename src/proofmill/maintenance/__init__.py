"""Looking after a workspace: `doctor`, `fetch` and `cache prune`."""
