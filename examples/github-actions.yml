# A nightly run on GitHub Actions. It has not been run there.
# Copy it to .github/workflows/ in the repository that holds your workspace.
on:
  schedule: [{ cron: "0 17 * * *" }]  # UTC
concurrency: proofmill
jobs:
  nightly:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: pipx install ./proofmill  # A checkout or wheel of Proofmill.
      - uses: actions/cache/restore@v4
        with: { path: "cache\nwarehouse", key: "proofmill-${{ github.run_id }}", restore-keys: proofmill- }
      - run: proofmill run --budget 5 --gate
        env: { OPENAI_API_KEY: "${{ secrets.OPENAI_API_KEY }}" }
      - uses: actions/cache/save@v4
        if: always()
        with: { path: "cache\nwarehouse", key: "proofmill-${{ github.run_id }}-${{ github.run_attempt }}" }
